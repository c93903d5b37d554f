// A client's part in elicitation, sampling and roots. The answers are inert, and no URL is opened.
#ifndef CLIENT_ANSWERS_H
#define CLIENT_ANSWERS_H

#include "client/session.h"

// The result for a request of the server, or NULL when a client has no such method.
// ANSWER_MISFIT gives NULL unless it is a form that some content can break.
cJSON *answer_request(arena *memory, const cJSON *asked, answer_style style);
// The inputResponses for the inputRequests of a result.
cJSON *answer_input_requests(arena *memory, const cJSON *result, answer_style style);
// The retry of `x`, which needs input: a new id, its params, the answers and the state.
request answer_retry(session *on, arena *memory, const exchange *x, answer_style style);

#endif
