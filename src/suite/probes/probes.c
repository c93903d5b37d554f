#include "suite/probes/probes.h"

#include <ctype.h>

extern const probe_kind list_probes[], list_repeat_probes[], resource_probes[], prompt_probes[],
    name_header_probes[], param_header_probes[], tool_probes[], variant_probes[], input_probes[],
    state_probes[], subscription_probes[], change_probes[], cancellation_probes[],
    negotiation_probes[], shutdown_probes[], version_probes[], handler_probes[], auth_probes[],
    stream_probes[], session_probes[], old_sse_probes[], deployment_probes[], browser_probes[],
    replica_probes[], soak_probes[];

const probe_kind *const probe_files[] = {
    subscription_probes, // its wait passes while the second process starts
    version_probes,
    handler_probes,
    list_probes,
    list_repeat_probes,
    resource_probes,
    prompt_probes,
    name_header_probes,
    param_header_probes,
    tool_probes,
    variant_probes,
    input_probes,
    state_probes,
    cancellation_probes,
    change_probes,
    negotiation_probes,
    shutdown_probes,
    auth_probes,
    stream_probes,
    session_probes,
    old_sse_probes,
    deployment_probes,
    browser_probes,
    replica_probes,
    soak_probes,
    NULL,
};

size_t sample_size(const plan *of, list_kind kind, size_t most) {
    size_t count = of->survey->lists[kind].entries.count;
    return count < most ? count : most;
}

listed *sample_entry(const probe *p, list_kind kind, size_t most) {
    const listing *all = &p->plan->survey->lists[kind];
    size_t size = sample_size(p->plan, kind, most);
    if (size < all->entries.count) {
        run_remark(
            p->run,
            "Of the %zu entries of %s, %zu evenly spread ones were requested; all were checked.",
            all->entries.count, list_kinds[kind].method, size);
    }
    return all->entries.items[size > 1 ? p->item * (all->entries.count - 1) / (size - 1) : 0];
}

const char *swap_case(arena *memory, slice value) {
    char *swapped = arena_text(memory, value);
    for (char *at = swapped; *at; at++) {
        *at = (char)(islower((unsigned char)*at) ? toupper((unsigned char)*at)
                                                 : tolower((unsigned char)*at));
    }
    return swapped;
}
