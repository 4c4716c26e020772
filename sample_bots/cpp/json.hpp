// Just enough to read the referee's JSON, which is always well formed and has no spaces inside.
#pragma once
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

struct Json {
    std::string text;               // A string.
    double number = 0;              // A number; 1 for true, and 0 for false and null.
    std::vector<Json> items;        // A list, or the values of an object.
    std::vector<std::string> keys;  // The keys of an object.

    const Json& operator[](const std::string& key) const {
        for (size_t i = 0; i < keys.size(); i++) {
            if (keys[i] == key) return items[i];
        }
        throw std::out_of_range("there is no key " + key);
    }

    static Json parse(const std::string& line) {
        const char* at = line.c_str() + line.find('{');
        return value(at);
    }

private:
    static Json value(const char*& at) {
        Json json;
        if (*at == '"') {
            json.text = string(at);
        } else if (*at == '[' || *at == '{') {
            const bool object = *at++ == '{';
            while (*at != ']' && *at != '}') {
                if (object) json.keys.push_back(string(at)), at++;
                json.items.push_back(value(at));
                if (*at == ',') at++;
            }
            at++;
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
