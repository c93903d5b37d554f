module interop

go 1.25.0

require github.com/modelcontextprotocol/go-sdk v1.9.1
