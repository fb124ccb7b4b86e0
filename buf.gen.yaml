# Only types are generated. At run time @grpc/proto-loader reads the .proto files themselves.
version: v2
plugins:
  - local: protoc-gen-ts_proto
    out: proto/generated
    opt:
      - onlyTypes=true
      - stringEnums=true
      - enumsAsLiterals=true
      - unrecognizedEnum=false
      - useAsyncIterable=true
      - lowerCaseServiceMethods=true
      - exportCommonSymbols=false
      - env=node
      - importSuffix=.js
