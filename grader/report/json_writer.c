// See json_writer.h.
#include "report/json_writer.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static void begin_value(Json *json, const char *key)
{
    if (json->depth > 0)
        fprintf(json->out, "%s\n%*s", json->after_value ? "," : "", 2 * json->depth, "");
    if (key)
        fprintf(json->out, "\"%s\": ", key);
    json->after_value = true;
}

void json_open(Json *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->after_value = false;
}

void json_close(Json *json, char bracket)
{
    json->depth--;
    if (json->after_value)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    fprintf(json->out, "%c%s", bracket, json->depth == 0 ? "\n" : "");
    json->after_value = true;
}

void json_text(Json *json, const char *key, const char *text)
{
    if (!text)
        return;
    Pool pool = {0};
    begin_value(json, key);
    fputc('"', json->out);
    for (const char *at = text_clean(&pool, text, strlen(text)); *at; at++)
        if (*at == '\n' || *at == '\t')
            fputs(*at == '\n' ? "\\n" : "\\t", json->out);
        else if (text_starts(at, "##[")) // begins a command anywhere in an Actions log
            fputs("\\u0023", json->out);
        else
            fprintf(json->out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    fputc('"', json->out);
    pool_free(&pool);
}

void json_number(Json *json, const char *key, double number)
{
    begin_value(json, key);
    if (isfinite(number))
        fprintf(json->out, number == floor(number) ? "%.0f" : "%.8g", number);
    else
        fputs("null", json->out);
}

void json_bool(Json *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}
