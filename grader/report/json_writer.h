// Writes JSON, one member a line. `key` is NULL for an element of an array and for the outermost
// value.
#ifndef WARPLAB_JSON_WRITER_H
#define WARPLAB_JSON_WRITER_H

#include <stdbool.h>
#include <stdio.h>

// Starts as {stream}.
typedef struct {
    FILE *out;
    int depth;
    bool after_value;
} Json;

// `bracket` is one of { [ and then } ].
void json_open(Json *json, const char *key, char bracket);
void json_close(Json *json, char bracket);

// Writes nothing if `text` is NULL. Bytes that are not text become '?'.
void json_text(Json *json, const char *key, const char *text);
void json_number(Json *json, const char *key, double number);
void json_bool(Json *json, const char *key, bool value);

#endif
