// Just enough to read the referee's JSON, which is always well formed and has no spaces inside.
#pragma once
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Json {
    std::string text;               // A string.
    double number = 0;              // A number; 1 for true, and 0 for false and null.
    std::vector<Json> items;        // A list.
    std::vector<std::string> keys;  // The keys of an object.

    // An object's values are read only when they are asked for.
    const Json& operator[](const std::string& key) const {
        for (size_t i = 0; i < keys.size(); i++) {
            if (keys[i] != key) continue;
            if (const char* at = starts[i]; !values[i]) {
                values[i] = std::make_shared<Json>(value(line, at));
            }
            return *values[i];
        }
        throw std::out_of_range("there is no key " + key);
    }

    static Json parse(const std::string& text) {
        const auto line = std::make_shared<const std::string>(text);
        const char* at = line->c_str() + line->find('{');
        return value(line, at);
    }

private:
    std::shared_ptr<const std::string> line;
    std::vector<const char*> starts;  // Where each of an object's values is in the line.
    mutable std::vector<std::shared_ptr<Json>> values;

    static void skip(const char*& at) {
        for (int depth = 0; depth > 0 || (*at != ',' && *at != '}'); at++) {
            if (*at == '"') {
                while (*++at != '"') at += *at == '\\';
            }
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        }
    }

    static Json value(const std::shared_ptr<const std::string>& line, const char*& at) {
        Json json;
        if (*at == '"') {
            json.text = string(at);
        } else if (*at == '[' || *at == '{') {
            const bool object = *at++ == '{';
            while (*at != ']' && *at != '}') {
                if (object) {
                    json.keys.push_back(string(at));
                    json.starts.push_back(++at);
                    skip(at);
                } else {
                    json.items.push_back(value(line, at));
                }
                if (*at == ',') at++;
            }
            at++;
            if (object) json.line = line, json.values.resize(json.keys.size());
        } else {
            json.number = *at == 't' ? 1 : std::strtod(at, nullptr);
            at += std::strcspn(at, ",]}");
        }
        return json;
    }

    static std::string string(const char*& at) {
        std::string text;
        for (at++; *at != '"'; at++) {
            if (*at != '\\') {
                text += *at;
            } else if (*++at == 'u') {
                const int code = std::stoi(std::string(at + 1, 4), nullptr, 16);
                if (code >= 0x800) text += {char(0xE0 | code >> 12), char(0x80 | (code >> 6 & 63))};
                else if (code >= 0x80) text += char(0xC0 | code >> 6);
                text += char(code < 0x80 ? code : 0x80 | (code & 63));
                at += 4;
            } else {
                const size_t escape = std::string("bfnrt").find(*at);
                text += escape == std::string::npos ? *at : "\b\f\n\r\t"[escape];
            }
        }
        at++;
        return text;
    }
};
