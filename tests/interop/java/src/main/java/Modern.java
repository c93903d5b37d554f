import static io.modelcontextprotocol.modern.server.McpSyncResponse.result;
import static io.modelcontextprotocol.modern.server.McpSyncResponse.streaming;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.modern.McpSchema.*;
import io.modelcontextprotocol.modern.server.*;
import io.modelcontextprotocol.modern.server.feature.*;
import java.util.List;

/** The server for 2026-07-28. */
final class Modern {
  static McpServer build() {
    var notes = new Notes();
    return McpServer.builder()
        .serverInfo(Implementation.builder("interop-java", "1.0.0").build())
        .feature(ToolsFeature.ofSync(new Tools(notes)))
        .feature(ResourcesFeature.ofSync(new Resources(notes)))
        .feature(PromptsFeature.ofSync(new Prompts()))
        .build();
  }

  private static TextContent text(String text) {
    return TextContent.builder(text).build();
  }

  private record Tools(Notes notes) implements McpSyncToolRepository {
    private static final List<Tool> ALL = Notes.TOOLS.stream().map(Tools::define).toList();

    private static Tool define(Notes.Tool tool) {
      var hints = new ToolAnnotations(null, tool.readOnly(), null, null, null);
      var builder = Tool.builder(tool.name(), tool.input()).description(tool.description());
      if (tool.name().equals("add")) {
        builder.outputSchema(Notes.SUM);
      }
      return builder.annotations(hints).build();
    }

    @Override
    public ToolsPage list(McpRequestContext context, String cursor) {
      return ToolsPage.of(ALL);
    }

    @Override
    public McpSyncTool find(McpRequestContext context, String name) {
      var found = ALL.stream().filter(tool -> tool.name().equals(name)).findFirst();
      return found.map(tool -> McpSyncTool.of(tool, this::call)).orElse(null);
    }

    private McpSyncResponse<CallToolOutcome> call(McpRequestContext context, CallToolRequest call) {
      var arguments = call.arguments();
      return switch (call.name()) {
        case "add" ->
            result(CallToolResult.builder().structuredContent(Notes.add(arguments)).build());
        case "count" ->
            streaming(to -> say(Notes.count(arguments, step -> to.progress(step, null, null))));
        case "greet" -> result(greet(call));
        default -> result(say(notes.call(call.name(), arguments)));
      };
    }

    private static CallToolOutcome greet(CallToolRequest call) {
      var json = McpJsonDefaults.getMapper();
      var answer = InputResponses.get(call.inputResponses(), "who", ElicitResult.class, json);
      if (answer != null) {
        return say(Notes.greet(answer.content()));
      }
      var form = ElicitFormRequest.builder(Notes.QUESTION, Notes.PERSON).build();
      return InputRequiredResult.builder().elicit("who", form).build();
    }

    private static CallToolOutcome say(String words) {
      return CallToolResult.builder().addContent(text(words)).build();
    }
  }

  private record Resources(Notes notes) implements McpSyncResourceRepository {
    @Override
    public ResourcesPage list(McpRequestContext context, String cursor) {
      return ResourcesPage.of(List.of(Resource.builder(Notes.TODAY, "today").build()));
    }

    @Override
    public ResourceTemplatesPage listTemplates(McpRequestContext context, String cursor) {
      var topic = ResourceTemplate.builder(Notes.TOPICS + "{topic}", "topic").build();
      return ResourceTemplatesPage.of(List.of(topic));
    }

    @Override
    public McpSyncResource find(McpRequestContext context, String uri) {
      if (!uri.equals(Notes.TODAY) && !uri.startsWith(Notes.TOPICS)) {
        return null;
      }
      var note = new TextResourceContents(uri, "text/plain", notes.read(uri), null);
      return McpSyncResource.of(
          (unused, request) -> result(ReadResourceResult.builder(List.of(note)).build()));
    }
  }

  private record Prompts() implements McpSyncPromptRepository {
    private static final Prompt REVIEW =
        Prompt.builder("review")
            .arguments(List.of(new PromptArgument("code", null, "The code to review", true)))
            .build();

    @Override
    public PromptsPage list(McpRequestContext context, String cursor) {
      return PromptsPage.of(List.of(REVIEW));
    }

    @Override
    public McpSyncPrompt find(McpRequestContext context, String name) {
      return name.equals(REVIEW.name()) ? McpSyncPrompt.of(REVIEW, this::get) : null;
    }

    private McpSyncResponse<GetPromptOutcome> get(McpRequestContext context, GetPromptRequest get) {
      var message = new PromptMessage(Role.USER, text(Notes.review(get.arguments())));
      return result(GetPromptResult.builder(List.of(message)).build());
    }
  }
}
