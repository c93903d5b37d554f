module interop

go 1.27

require github.com/modelcontextprotocol/go-sdk v1.9.1
