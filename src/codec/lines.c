#include "codec/lines.h"

void lines_feed(line_splitter *splitter, slice chunk, line_handler *handle, void *context) {
    while (chunk.len) {
        size_t available = chunk.len;
        slice line = slice_next(&chunk, '\n');
        if (line.len == available) {
            buffer_add(&splitter->partial, line);
        } else if (splitter->partial.len) {
            buffer_add(&splitter->partial, line);
            handle(context, buffer_slice(&splitter->partial));
            buffer_clear(&splitter->partial);
        } else {
            handle(context, line);
        }
    }
}
