// Newline framing for stdio.
#ifndef CODEC_LINES_H
#define CODEC_LINES_H

#include "base/buffer.h"

// Zero is a fresh splitter; free it with buffer_free(&splitter.partial).
typedef struct {
    buffer partial; // the bytes after the last LF
} line_splitter;

// `line` lacks its LF and is valid during the call only.
typedef void line_handler(void *context, slice line);

// How the bytes are cut into chunks never changes the lines.
void lines_feed(line_splitter *splitter, slice chunk, line_handler *handle, void *context);

#endif
