module interop

go 1.27

require github.com/mark3labs/mcp-go v1.10.0
