// An ordinary server on the Go SDK.
// Usage: server stdio | http PORT | http-sessions PORT | sse PORT
//
// The SDK serves 2026-07-28 over HTTP only when stateless, so its default, with sessions, is a
// transport of its own here.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type (
	textInput struct {
		Text string `json:"text"`
	}
	addInput struct {
		A float64 `json:"a"`
		B float64 `json:"b"`
	}
	addOutput struct {
		Sum float64 `json:"sum"`
	}
	forecastInput struct {
		Region string `json:"region"`
	}
	countInput struct {
		Steps int `json:"steps,omitempty" jsonschema:"at most 50"`
	}
)

var note atomic.Value

func say(text string) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
}

func oneString(name string, extra map[string]any) *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:       "object",
		Properties: map[string]*jsonschema.Schema{name: {Type: "string", Extra: extra}},
		Required:   []string{name},
	}
}

func echo(_ context.Context, _ *mcp.CallToolRequest, in textInput) (*mcp.CallToolResult, any, error) {
	return say(in.Text)
}

func add(_ context.Context, _ *mcp.CallToolRequest, in addInput) (*mcp.CallToolResult, addOutput, error) {
	return nil, addOutput{Sum: in.A + in.B}, nil
}

func forecast(_ context.Context, _ *mcp.CallToolRequest, in forecastInput) (*mcp.CallToolResult, any, error) {
	return say("Sunny in " + in.Region)
}

func count(ctx context.Context, req *mcp.CallToolRequest, in countInput) (*mcp.CallToolResult, any, error) {
	steps := in.Steps
	if steps > 50 {
		return nil, nil, errors.New("at most 50 steps")
	} else if steps < 1 {
		steps = 3
	}
	_ = req.Session.Log(ctx, &mcp.LoggingMessageParams{Level: "info", Data: fmt.Sprint("Counting to ", steps)})
	for step := 1; step <= steps; step++ {
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
		if token := req.Params.GetProgressToken(); token != nil {
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(step), Total: float64(steps),
			})
		}
	}
	return say(fmt.Sprint("Counted to ", steps))
}

func greet(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	answer, answered := req.Params.InputResponses["who"].(*mcp.ElicitResult)
	if !answered {
		who := &mcp.ElicitParams{Message: "What is your name?", RequestedSchema: oneString("name", nil)}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"who": who}}, nil, nil
	}
	if answer.Action != "accept" {
		return say("Hello, stranger")
	}
	return say(fmt.Sprint("Hello, ", answer.Content["name"]))
}

func saveNote(_ context.Context, _ *mcp.CallToolRequest, in textInput) (*mcp.CallToolResult, any, error) {
	note.Store(in.Text)
	return say("Saved")
}

func readNote(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	text := note.Load().(string)
	if topic, found := strings.CutPrefix(req.Params.URI, "notes://topics/"); found {
		text = "No notes on " + topic
	}
	return &mcp.ReadResourceResult{
		Contents: []*mcp.ResourceContents{{URI: req.Params.URI, MIMEType: "text/plain", Text: text}},
	}, nil
}

func review(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	content := &mcp.TextContent{Text: "Review this code: " + req.Params.Arguments["code"]}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: content}}}, nil
}

func readOnly(name, description string) *mcp.Tool {
	return &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "interop-go", Version: "1.0.0"}, nil)
	weather := readOnly("forecast", "Tell the weather in a region")
	weather.InputSchema = oneString("region", map[string]any{"x-mcp-header": "Region"})
	mcp.AddTool(server, readOnly("echo", "Repeat a text"), echo)
	mcp.AddTool(server, readOnly("add", "Add two numbers"), add)
	mcp.AddTool(server, weather, forecast)
	mcp.AddTool(server, readOnly("count", "Count, and report each step"), count)
	mcp.AddTool(server, readOnly("greet", "Ask for a name and greet it"), greet)
	mcp.AddTool(server, &mcp.Tool{Name: "save_note", Description: "Replace today's note"}, saveNote)
	server.AddResource(&mcp.Resource{Name: "today", URI: "notes://today", MIMEType: "text/plain"}, readNote)
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "topic", URITemplate: "notes://topics/{topic}"}, readNote)
	server.AddPrompt(&mcp.Prompt{
		Name:        "review",
		Description: "Ask for a code review",
		Arguments:   []*mcp.PromptArgument{{Name: "code", Required: true}},
	}, review)
	return server
}

func main() {
	note.Store("Nothing yet.")
	server := newServer()
	getServer := func(*http.Request) *mcp.Server { return server }
	switch transport := os.Args[1]; transport {
	case "stdio":
		if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	case "sse":
		http.Handle("/sse", mcp.NewSSEHandler(getServer, nil))
	default:
		options := &mcp.StreamableHTTPOptions{Stateless: transport == "http"}
		http.Handle("/mcp", mcp.NewStreamableHTTPHandler(getServer, options))
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[2], nil))
}
