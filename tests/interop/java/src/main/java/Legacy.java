import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.*;
import io.modelcontextprotocol.server.McpSyncServerExchange;
import io.modelcontextprotocol.spec.McpSchema.*;
import java.util.List;

/** The server for the revisions that start with initialize. */
final class Legacy {
  private final Notes notes = new Notes();

  static void build(McpServer.SyncSpecification<?> server) {
    var legacy = new Legacy();
    for (var tool : Notes.TOOLS) {
      var definition =
          Tool.builder(tool.name(), tool.input())
              .description(tool.description())
              .annotations(ToolAnnotations.builder().readOnlyHint(tool.readOnly()).build())
              .outputSchema(tool.name().equals("add") ? Notes.SUM : null);
      server.toolCall(definition.build(), legacy::call);
    }
    var today = Resource.builder(Notes.TODAY, "today").mimeType("text/plain").build();
    var topic = ResourceTemplate.builder(Notes.TOPICS + "{topic}", "topic").build();
    var code = PromptArgument.builder("code").required(true).build();
    var review = Prompt.builder("review").arguments(List.of(code)).build();
    server
        .serverInfo("interop-java-legacy", "1.0.0")
        .resources(new SyncResourceSpecification(today, legacy::read))
        .resourceTemplates(new SyncResourceTemplateSpecification(topic, legacy::read))
        .prompts(new SyncPromptSpecification(review, Legacy::review))
        .build();
  }

  private CallToolResult call(McpSyncServerExchange exchange, CallToolRequest request) {
    var result = CallToolResult.builder();
    switch (request.name()) {
      case "add" -> result.structuredContent(Notes.add(request.arguments()));
      case "count" -> result.addTextContent(count(exchange, request));
      case "greet" -> {
        var form = ElicitFormRequest.builder(Notes.QUESTION, Notes.PERSON).build();
        result.addTextContent(Notes.greet(exchange.createElicitation(form).content()));
      }
      default -> result.addTextContent(notes.call(request.name(), request.arguments()));
    }
    return result.build();
  }

  private static String count(McpSyncServerExchange exchange, CallToolRequest request) {
    exchange.loggingNotification(
        LoggingMessageNotification.builder(LoggingLevel.INFO, "Counting").build());
    var token = request.progressToken();
    return Notes.count(
        request.arguments(),
        step -> {
          if (token != null) {
            exchange.progressNotification(ProgressNotification.builder(token, step).build());
          }
        });
  }

  private ReadResourceResult read(McpSyncServerExchange exchange, ReadResourceRequest request) {
    var note = TextResourceContents.builder(request.uri(), notes.read(request.uri()));
    return ReadResourceResult.builder(List.of(note.mimeType("text/plain").build())).build();
  }

  private static GetPromptResult review(McpSyncServerExchange exchange, GetPromptRequest request) {
    var text = TextContent.builder(Notes.review(request.arguments())).build();
    return GetPromptResult.builder(List.of(new PromptMessage(Role.USER, text))).build();
  }
}
