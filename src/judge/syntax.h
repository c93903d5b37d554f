// Small grammars that strings in messages follow.
#ifndef JUDGE_SYNTAX_H
#define JUDGE_SYNTAX_H

#include "base/slice.h"

// Only ASCII letters, digits and `marks`.
bool syntax_made_of(slice text, const char *marks);
bool syntax_icon_size(slice text);
// An ISO 8601 calendar, week or ordinal date, with or without a time and a zone.
bool syntax_timestamp(slice text);
// The two parts of a _meta key; the prefix is without its slash.
bool syntax_key_prefix(slice text);
bool syntax_key_name(slice text);
// W3C Trace Context and Baggage.
bool syntax_traceparent(slice text);
bool syntax_tracestate(slice text);
bool syntax_baggage(slice text);

#endif
