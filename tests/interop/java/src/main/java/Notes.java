import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** What the servers of both eras offer, free of either API. */
final class Notes {
  record Tool(String name, String description, Map<String, Object> input, boolean readOnly) {}

  private static final Map<String, Object> STRING = Map.of("type", "string");
  private static final Map<String, Object> NUMBER = Map.of("type", "number");
  private static final Map<String, Object> REGION =
      Map.of("type", "string", "x-mcp-header", "Region");
  private static final Map<String, Object> STEPS =
      Map.of("steps", Map.of("type", "integer", "minimum", 1, "maximum", 50));

  static final String TODAY = "notes://today";
  static final String TOPICS = "notes://topics/";
  static final String QUESTION = "What is your name?";
  static final Map<String, Object> PERSON = required(Map.of("name", STRING));
  static final Map<String, Object> SUM = required(Map.of("sum", NUMBER));
  static final List<Tool> TOOLS =
      List.of(
          new Tool("echo", "Repeat a text", required(Map.of("text", STRING)), true),
          new Tool("add", "Add two numbers", required(Map.of("a", NUMBER, "b", NUMBER)), true),
          new Tool("forecast", "Tell the weather", required(Map.of("region", REGION)), true),
          new Tool("count", "Count in steps", Map.of("type", "object", "properties", STEPS), true),
          new Tool("greet", "Ask for a name and greet it", Map.of("type", "object"), true),
          new Tool("save_note", "Replace today's note", required(Map.of("text", STRING)), false));

  private volatile String today = "Nothing yet.";

  private static Map<String, Object> required(Map<String, Object> properties) {
    var names = properties.keySet().stream().sorted().toList();
    return Map.of("type", "object", "properties", properties, "required", names);
  }

  static Map<String, Object> add(Map<String, Object> arguments) {
    double a = ((Number) arguments.get("a")).doubleValue();
    return Map.of("sum", a + ((Number) arguments.get("b")).doubleValue());
  }

  static String count(Map<String, Object> arguments, IntConsumer report) {
    int steps = arguments != null && arguments.get("steps") instanceof Number n ? n.intValue() : 3;
    for (int step = 1; step <= Math.min(steps, 50); step++) {
      LockSupport.parkNanos(10_000_000);
      report.accept(step);
    }
    return "Counted to " + steps;
  }

  static String greet(Map<String, Object> answer) {
    return "Hello, " + (answer == null ? "stranger" : answer.get("name"));
  }

  static String review(Map<String, ?> arguments) {
    return "Review this code: " + (arguments == null ? "" : arguments.get("code"));
  }

  /** Runs one of the tools that only turn their arguments into a text. */
  String call(String tool, Map<String, Object> arguments) {
    return switch (tool) {
      case "forecast" -> "Sunny in " + arguments.get("region");
      case "save_note" -> {
        today = (String) arguments.get("text");
        yield "Saved";
      }
      default -> (String) arguments.get("text");
    };
  }

  String read(String uri) {
    return uri.startsWith(TOPICS) ? "No notes on " + uri.substring(TOPICS.length()) : today;
  }
}
