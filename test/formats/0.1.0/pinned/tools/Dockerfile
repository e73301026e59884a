FROM registry.example.com/tool:1
