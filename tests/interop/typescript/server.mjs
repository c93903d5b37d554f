// An ordinary server on the TypeScript SDK. Usage: server.mjs stdio | http PORT | sse PORT
// With --quick at the end it offers no tool that waits, for benchmarks.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import {
    acceptedContent,
    createMcpHandler,
    inputRequired,
    inputResponse,
    McpServer,
    ResourceTemplate
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod/v4';

const readOnly = { readOnlyHint: true };
const person = z.object({ name: z.string() });
const say = text => ({ content: [{ type: 'text', text }] });
let note = 'Nothing yet.';

async function count({ steps }, { mcpReq }) {
    const progressToken = mcpReq._meta?.progressToken;
    await mcpReq.log('info', `Counting to ${steps}`);
    for (let progress = 1; progress <= steps; progress++) {
        await sleep(10, undefined, { signal: mcpReq.signal });
        if (progressToken !== undefined) {
            await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total: steps } });
        }
    }
    return say(`Counted to ${steps}`);
}

function greet({ mcpReq }) {
    const reply = inputResponse(mcpReq.inputResponses, 'who');
    if (reply.kind === 'elicit' && reply.action !== 'accept') {
        return say('Hello, stranger');
    }
    const answer = acceptedContent(mcpReq.inputResponses, 'who', person);
    if (answer) {
        return say(`Hello, ${answer.name}`);
    }
    const who = inputRequired.elicit({ message: 'What is your name?', requestedSchema: person });
    return inputRequired({ inputRequests: { who } });
}

function registerTools(server) {
    server.registerTool(
        'echo',
        { description: 'Repeat a text', inputSchema: z.object({ text: z.string() }), annotations: readOnly },
        ({ text }) => say(text)
    );
    server.registerTool(
        'add',
        {
            description: 'Add two numbers',
            inputSchema: z.object({ a: z.number(), b: z.number() }),
            outputSchema: z.object({ sum: z.number() }),
            annotations: readOnly
        },
        ({ a, b }) => ({ ...say(JSON.stringify({ sum: a + b })), structuredContent: { sum: a + b } })
    );
    server.registerTool(
        'forecast',
        {
            description: 'Tell the weather in a region',
            inputSchema: z.object({
                region: z.string().meta({ 'x-mcp-header': 'Region' }),
                days: z.number().int().optional().meta({ 'x-mcp-header': 'Days' })
            }),
            annotations: readOnly
        },
        ({ region }) => say(`Sunny in ${region}`)
    );
    server.registerTool(
        'save_note',
        { description: "Replace today's note", inputSchema: z.object({ text: z.string() }) },
        ({ text }) => {
            note = text;
            return say('Saved');
        }
    );
}

function registerWaitingTools(server) {
    server.registerTool(
        'count',
        {
            description: 'Count, and report each step',
            inputSchema: z.object({ steps: z.number().int().min(1).max(50).default(3) }),
            annotations: readOnly
        },
        count
    );
    server.registerTool('greet', { description: 'Ask for a name and greet it', annotations: readOnly }, greet);
}

function build() {
    const server = new McpServer({ name: 'interop-typescript', version: '1.0.0' }, { capabilities: { logging: {} } });
    const plain = (uri, text) => ({ contents: [{ uri: uri.href, mimeType: 'text/plain', text }] });
    registerTools(server);
    if (!process.argv.includes('--quick')) {
        registerWaitingTools(server);
    }
    server.registerResource('today', 'notes://today', { description: "Today's note", mimeType: 'text/plain' }, uri =>
        plain(uri, note)
    );
    server.registerResource(
        'topic',
        new ResourceTemplate('notes://topics/{topic}', { list: undefined }),
        { description: 'The notes on a topic', mimeType: 'text/plain' },
        (uri, { topic }) => plain(uri, `No notes on ${topic}`)
    );
    server.registerPrompt(
        'review',
        { description: 'Ask for a code review', argsSchema: z.object({ code: z.string() }) },
        ({ code }) => ({ messages: [{ role: 'user', content: { type: 'text', text: `Review this code: ${code}` } }] })
    );
    return server;
}

async function sseHandler() {
    const { SSEServerTransport } = await import('@modelcontextprotocol/server-legacy/sse');
    const sessions = new Map();
    return async (request, response) => {
        const [path, query] = request.url.split('?');
        const session = sessions.get(new URLSearchParams(query).get('sessionId'));
        if (request.method === 'GET' && path === '/sse') {
            const transport = new SSEServerTransport('/messages', response);
            sessions.set(transport.sessionId, transport);
            transport.onclose = () => sessions.delete(transport.sessionId);
            await build().connect(transport);
        } else if (request.method === 'POST' && path === '/messages' && session) {
            await session.handlePostMessage(request, response);
        } else {
            response.writeHead(404).end();
        }
    };
}

async function listen(transport, port) {
    const { localhostHostValidation, localhostOriginValidation, toNodeHandler } = await import('@modelcontextprotocol/node');
    const handle = transport === 'sse' ? await sseHandler() : toNodeHandler(createMcpHandler(build));
    const guards = [localhostHostValidation(), localhostOriginValidation()];
    createServer((request, response) => {
        if (guards.every(guard => guard(request, response))) {
            handle(request, response).catch(console.error);
        }
    }).listen(port, '127.0.0.1');
}

const [transport, port] = process.argv.slice(2);
if (transport === 'stdio') {
    serveStdio(build);
} else {
    await listen(transport, Number(port));
}
