FROM registry.example.com/old:1
