// An ordinary server on mcp-go. Usage: server stdio | http PORT | sse PORT
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type operands struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
}

type total struct {
	Sum float64 `json:"sum"`
}

type notebook struct {
	sync.Mutex
	today string
}

// repeat makes a tool that answers with one of its arguments after a prefix.
func repeat(prefix, argument string) server.ToolHandlerFunc {
	return func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		value, err := request.RequireString(argument)
		if err != nil {
			return mcp.NewToolResultError(err.Error()), nil
		}
		return mcp.NewToolResultText(prefix + value), nil
	}
}

func add(_ context.Context, _ mcp.CallToolRequest, in operands) (total, error) {
	return total{Sum: in.A + in.B}, nil
}

func count(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	steps := request.GetInt("steps", 3)
	if steps < 1 || steps > 50 {
		return mcp.NewToolResultError("steps must be from 1 to 50"), nil
	}
	s := server.ServerFromContext(ctx)
	_ = s.SendLogMessageToClient(ctx, mcp.NewLoggingMessageNotification(mcp.LoggingLevelInfo, "count", "Counting"))
	for step := 1; step <= steps && ctx.Err() == nil; step++ {
		time.Sleep(10 * time.Millisecond)
		if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
			_ = s.SendNotificationToClient(ctx, "notifications/progress", map[string]any{
				"progressToken": meta.ProgressToken, "progress": step, "total": steps,
			})
		}
	}
	return mcp.NewToolResultText(fmt.Sprint("Counted to ", steps)), ctx.Err()
}

func greet(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if answer := server.ElicitationResponse(request.Params.InputResponses, "who"); answer != nil {
		if content, ok := answer.Content.(map[string]any); ok && answer.Action == mcp.ElicitationResponseActionAccept {
			return mcp.NewToolResultText(fmt.Sprint("Hello, ", content["name"])), nil
		}
		return mcp.NewToolResultText("Hello, stranger"), nil
	}
	return server.NewInputRequestBuilder("").Elicit("who", mcp.ElicitationParams{
		Mode:    mcp.ElicitationModeForm,
		Message: "What is your name?",
		RequestedSchema: map[string]any{
			"type":       "object",
			"properties": map[string]any{"name": map[string]any{"type": "string"}},
			"required":   []string{"name"},
		},
	}).ToolResult(), nil
}

func (n *notebook) save(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	n.Lock()
	defer n.Unlock()
	n.today = request.GetString("text", "")
	return mcp.NewToolResultText("Saved"), nil
}

func plain(uri, text string) ([]mcp.ResourceContents, error) {
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: "text/plain", Text: text}}, nil
}

func (n *notebook) read(_ context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	n.Lock()
	defer n.Unlock()
	return plain(request.Params.URI, n.today)
}

func readTopic(_ context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	return plain(request.Params.URI, "No notes on "+path.Base(request.Params.URI))
}

func review(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := mcp.NewTextContent("Review this code: " + request.Params.Arguments["code"])
	return mcp.NewGetPromptResult("A code review", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, text)}), nil
}

// The library's defaults call a tool destructive and open to the world.
func readOnly(name, description string, options ...mcp.ToolOption) mcp.Tool {
	return mcp.NewTool(name, append(options, mcp.WithDescription(description), mcp.WithReadOnlyHintAnnotation(true),
		mcp.WithDestructiveHintAnnotation(false), mcp.WithOpenWorldHintAnnotation(false))...)
}

func newServer() *server.MCPServer {
	s := server.NewMCPServer("interop-mcp-go", "1.0.0", server.WithLogging(), server.WithElicitation(), server.WithRecovery())
	notes := &notebook{today: "Nothing yet."}
	text := mcp.WithString("text", mcp.Required())
	region := mcp.WithString("region", mcp.Required(), func(schema map[string]any) { schema["x-mcp-header"] = "Region" })
	steps := mcp.WithInteger("steps", mcp.Min(1), mcp.Max(50), mcp.DefaultNumber(3))
	s.AddTool(readOnly("echo", "Repeat a text", text), repeat("", "text"))
	s.AddTool(readOnly("add", "Add two numbers", mcp.WithInputSchema[operands](), mcp.WithOutputSchema[total]()),
		mcp.NewStructuredToolHandler(add))
	s.AddTool(readOnly("forecast", "Tell the weather in a region", region), repeat("Sunny in ", "region"))
	s.AddTool(readOnly("count", "Count, and report each step", steps), count)
	s.AddTool(readOnly("greet", "Ask for a name and greet it"), greet)
	s.AddTool(mcp.NewTool("save_note", mcp.WithDescription("Replace today's note"), text), notes.save)
	s.AddResource(mcp.NewResource("notes://today", "today", mcp.WithMIMEType("text/plain")), notes.read)
	s.AddResourceTemplate(mcp.NewResourceTemplate("notes://topics/{topic}", "topic"), readTopic)
	s.AddPrompt(mcp.NewPrompt("review", mcp.WithPromptDescription("Ask for a code review"),
		mcp.WithArgument("code", mcp.RequiredArgument())), review)
	return s
}

func main() {
	var err error
	switch s := newServer(); os.Args[1] {
	case "http":
		err = server.NewStreamableHTTPServer(s).Start("127.0.0.1:" + os.Args[2])
	case "sse":
		err = server.NewSSEServer(s).Start("127.0.0.1:" + os.Args[2])
	default:
		err = server.ServeStdio(s)
	}
	if err != nil {
		log.Fatal(err)
	}
}
