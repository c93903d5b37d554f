// Drives a server with the TypeScript SDK's client, and exits 1 if the SDK rejects anything.
// Usage: client.mjs modern|legacy URL, or client.mjs modern|legacy COMMAND [ARG...]
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [era, target, ...args] = process.argv.slice(2);
const samples = { string: 'example', number: 1, integer: 1, boolean: true, array: [] };
// In 2025-11-25 this error is a proper answer: the user has to visit a URL first.
const SIGN_IN_FIRST = -32042;
let steps = 0;

function reject(what, error) {
    console.error(`${what}: ${error}`);
    process.exitCode = 1;
}

async function step(what, action) {
    steps++;
    try {
        await action();
    } catch (error) {
        if (error.code !== SIGN_IN_FIRST) {
            reject(what, error);
        }
    }
}

function answer({ params }) {
    if (params.mode === 'url') {
        return { action: 'accept' };
    }
    const fields = Object.entries(params.requestedSchema.properties);
    const sample = field => field.default ?? field.enum?.[0] ?? field.oneOf?.[0].const ?? samples[field.type];
    return { action: 'accept', content: Object.fromEntries(fields.map(([name, field]) => [name, sample(field)])) };
}

async function driveTools(client) {
    const { tools } = await client.listTools();
    for (const { name, annotations, inputSchema } of tools) {
        if (annotations?.readOnlyHint && !inputSchema.required?.length) {
            await step(`tools/call ${name}`, () => client.callTool({ name, arguments: {} }, { onprogress() {} }));
        }
    }
}

async function driveResources(client) {
    const { resources } = await client.listResources();
    for (const { uri } of resources) {
        await step(`resources/read ${uri}`, () => client.readResource({ uri }));
    }
    await step('resources/templates/list', () => client.listResourceTemplates());
}

async function drivePrompts(client) {
    const { prompts } = await client.listPrompts();
    for (const { name, arguments: declared = [] } of prompts) {
        const values = Object.fromEntries(declared.map(argument => [argument.name, samples.string]));
        await step(`prompts/get ${name}`, () => client.getPrompt({ name, arguments: values }));
    }
}

const client = new Client(
    { name: 'interop-typescript-client', version: '1.0.0' },
    {
        capabilities: { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} },
        versionNegotiation: { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' }
    }
);
// The SDK only warns when it drops a tool from a list.
console.warn = message => reject('warning', message);
client.onerror = error => reject('outside a request', error);
client.setRequestHandler('elicitation/create', answer);
client.setRequestHandler('roots/list', () => ({ roots: [] }));
client.setRequestHandler('sampling/createMessage', () => ({
    role: 'assistant',
    model: 'none',
    content: { type: 'text', text: samples.string }
}));

await client.connect(
    target.startsWith('http://')
        ? new StreamableHTTPClientTransport(new URL(target))
        : new StdioClientTransport({ command: target, args })
);
for (const [feature, drive] of Object.entries({ tools: driveTools, resources: driveResources, prompts: drivePrompts })) {
    if (client.getServerCapabilities()[feature]) {
        await step(`${feature}/list`, () => drive(client));
    }
}
console.log(`${client.getNegotiatedProtocolVersion()}: ${steps} steps`);
// Closing aborts the open streams, which the SDK reports as errors.
client.onerror = undefined;
await client.close();
