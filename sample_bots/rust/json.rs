// Just enough to read the referee's JSON, which is always well formed and has no spaces inside.
#![allow(dead_code)]

use std::{collections::HashMap, iter::Peekable, ops::Index, str::Chars};

#[derive(Debug)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(HashMap<String, Json>),
}

impl Json {
    pub fn parse(line: &str) -> Option<Json> {
        value(&mut line.trim().chars().peekable())
    }

    pub fn number(&self) -> f64 {
        let Json::Number(number) = self else { panic!("{self:?} is not a number") };
        *number
    }

    pub fn text(&self) -> &str {
        let Json::Text(text) = self else { panic!("{self:?} is not a string") };
        text
    }

    pub fn items(&self) -> &[Json] {
        let Json::List(items) = self else { panic!("{self:?} is not a list") };
        items
    }
}

impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        let Json::Object(fields) = self else { panic!("{self:?} is not an object") };
        fields.get(key).unwrap_or(&Json::Null)
    }
}

fn value(at: &mut Peekable<Chars>) -> Option<Json> {
    Some(match at.next()? {
        '"' => Json::Text(string(at)?),
        '[' => {
            let mut items = Vec::new();
            while at.next_if_eq(&']').is_none() {
                items.push(value(at)?);
                at.next_if_eq(&',');
            }
            Json::List(items)
        }
        '{' => {
            let mut fields = HashMap::new();
            while at.next()? != '}' {
                let key = string(at)?;
                at.next();
                fields.insert(key, value(at)?);
                at.next_if_eq(&',');
            }
            Json::Object(fields)
        }
        first => {
            let mut word = String::from(first);
            word.extend(std::iter::from_fn(|| at.next_if(|c| !",]}".contains(*c))));
            match word.as_str() {
                "null" => Json::Null,
                "true" | "false" => Json::Bool(first == 't'),
                _ => Json::Number(word.parse().ok()?),
            }
        }
    })
}

/// Reads on from just after the opening quote.
fn string(at: &mut Peekable<Chars>) -> Option<String> {
    let mut text = String::new();
    loop {
        text.push(match at.next()? {
            '"' => return Some(text),
            '\\' => match at.next()? {
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => char::from_u32(u32::from_str_radix(&String::from_iter(at.take(4)), 16).ok()?)?,
                other => other,
            },
            other => other,
        });
    }
}
