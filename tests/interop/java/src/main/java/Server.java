import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import io.modelcontextprotocol.modern.server.transport.StdioMcpTransport;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.HttpServletSseServerTransportProvider;
import io.modelcontextprotocol.server.transport.HttpServletStreamableServerTransportProvider;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import jakarta.servlet.Servlet;
import java.nio.file.Path;
import org.apache.catalina.startup.Tomcat;

/**
 * Ordinary servers on the Java SDK, which has a separate API for each era.
 *
 * <p>Usage: Server stdio | http PORT | stdio-legacy | http-legacy PORT | sse PORT
 */
public final class Server {
  public static void main(String[] args) throws Exception {
    var json = McpJsonDefaults.getMapper();
    switch (args[0]) {
      case "stdio" -> new StdioMcpTransport(Modern.build(), json).start().block();
      case "http" -> listen(HttpServletMcpTransport.builder(Modern.build()).build(), args[1]);
      case "stdio-legacy" -> Legacy.build(McpServer.sync(new StdioServerTransportProvider(json)));
      case "http-legacy" -> {
        var transport = HttpServletStreamableServerTransportProvider.builder().build();
        Legacy.build(McpServer.sync(transport));
        listen(transport, args[1]);
      }
      case "sse" -> {
        var transport =
            HttpServletSseServerTransportProvider.builder().messageEndpoint("/messages").build();
        Legacy.build(McpServer.sync(transport));
        listen(transport, args[1]);
      }
      default -> throw new IllegalArgumentException("unknown transport: " + args[0]);
    }
  }

  private static void listen(Servlet servlet, String port) throws Exception {
    var tomcat = new Tomcat();
    // Tomcat would otherwise make its work folder in the current directory.
    var jar = Path.of(Server.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    tomcat.setBaseDir(jar.resolveSibling("tomcat").toString());
    tomcat.setPort(Integer.parseInt(port));
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    var context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "mcp", servlet).setAsyncSupported(true);
    context.addServletMappingDecoded("/*", "mcp");
    tomcat.start();
    tomcat.getServer().await();
  }
}
