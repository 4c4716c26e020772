// Just enough to read the referee's JSON, which is always well formed and has no spaces inside.
#pragma once
#include <stdlib.h>
#include <string.h>

// A value is a pointer to its first character in the line. Nothing is copied or allocated.
typedef const char *Json;

// The character just after the value.
static inline const char *json_end(Json at) {
    if (*at == '"') {
        for (at++; *at != '"'; at++) at += *at == '\\';
        return at + 1;
    }
    if (*at != '[' && *at != '{') return at + strcspn(at, ",]}");
    for (at++; *at != ']' && *at != '}';) at = *at == ',' || *at == ':' ? at + 1 : json_end(at);
    return at + 1;
}

// The first item of a list, or the first key of an object. NULL if it is empty.
static inline Json json_first(Json list) {
    return list[1] == ']' || list[1] == '}' ? NULL : list + 1;
}

// The item after this one, or NULL.
static inline Json json_next(Json item) {
    const char *end = json_end(item);
    return *end == ',' ? end + 1 : NULL;
}

// The value of a key, or NULL if the object has no such key.
static inline Json json_get(Json object, const char *key) {
    const size_t length = strlen(key);
    for (Json name = json_first(object); name; name = json_next(json_end(name) + 1)) {
        if (!strncmp(name + 1, key, length) && name[length + 1] == '"') return json_end(name) + 1;
    }
    return NULL;
}

static inline double json_number(Json value) { return strtod(value, NULL); }

static inline int json_is_null(Json value) { return *value == 'n'; }
