openapi: 3.0.1
info:
  description: Many PostgreSQL servers that answer as one database.
  title: Howdah
  version: "1"
servers:
- url: /
security:
- token: []
paths:
  /v1/batch:
    post:
      description: "A failure's problem has `statementIndex`, counted from 0."
      operationId: batch
      requestBody:
        content:
          application/json:
            example:
              statements:
              - sql: "CREATE TABLE IF NOT EXISTS notes (id int, body text) DISTRIBUTED\
                  \ BY (id)"
              - sql: "INSERT INTO notes VALUES ($1, $2)"
                params:
                - 1
                - first
              - sql: SELECT count(*) FROM notes
            schema:
              $ref: "#/components/schemas/Batch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Results"
          description: A result for each statement.
          headers:
            Howdah-Query-Id:
              schema:
                type: string
              style: simple
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: "Run statements, all or nothing"
      tags:
      - SQL
  /v1/queries:
    get:
      description: "Queries, batches and loads on this coordinator. The query token\
        \ sees only its own."
      operationId: listQueries
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsRunningQuery"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List what is running
      tags:
      - SQL
  /v1/queries/{id}:
    delete:
      description: "It fails soon after, with SQLSTATE 57014."
      operationId: cancelQuery
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Cancel a query
      tags:
      - SQL
  /v1/query:
    post:
      description: "Several statements run as one transaction, and the last one's\
        \ result streams back. A field of the body takes the place of the query parameter\
        \ with its name."
      operationId: query
      parameters:
      - description: The id of the session to run in.
        in: query
        name: session
        required: false
        schema:
          type: string
          nullable: true
      - in: query
        name: values
        required: false
        schema:
          type: string
          enum:
          - json
          - text
          nullable: true
      - description: Cancels the call after this many milliseconds.
        in: query
        name: timeoutMs
        required: false
        schema:
          type: integer
          format: int64
          nullable: true
      - description: "For CSV: start with a BOM, and put ' before text that looks\
          \ like a formula."
        in: query
        name: spreadsheet
        required: false
        schema:
          type: boolean
          nullable: true
      requestBody:
        content:
          application/json:
            example:
              sql: "SELECT n, n * n AS square FROM generate_series(1, $1::int) n"
              params:
              - 3
            schema:
              $ref: "#/components/schemas/Query"
          application/sql:
            example: SELECT version()
            schema:
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
            application/x-ndjson:
              schema:
                type: string
            text/csv:
              schema:
                type: string
          description: "The result. After a late error, JSON ends with an \"error\"\
            \ member, NDJSON with an \"error\" line, and CSV with a broken connection."
          headers:
            Howdah-Query-Id:
              schema:
                type: string
              style: simple
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Run SQL
      tags:
      - SQL
  /v1/sessions:
    post:
      description: "It holds settings, a transaction and cursors between calls. An\
        \ idle one expires."
      operationId: openSession
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/OpenedSession"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Open a session
      tags:
      - SQL
  /v1/sessions/{id}:
    delete:
      description: "Cancels its running call, and rolls back."
      operationId: closeSession
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Close a session
      tags:
      - SQL
  /v1/tables/{table}/rows:
    post:
      description: "Streamed, and all or nothing. An error names the line, and any\
        \ option that would settle it."
      operationId: load
      parameters:
      - description: "A table or schema.table, as SQL spells it."
        example: notes
        in: path
        name: table
        required: true
        schema:
          type: string
      - description: "Whether a CSV file has a header. Default: true."
        in: query
        name: header
        required: false
        schema:
          type: boolean
          nullable: true
      - description: "One character, or comma, semicolon, tab or bar. Default: whichever\
          \ of those fits."
        in: query
        name: delimiter
        required: false
        schema:
          type: string
          nullable: true
      - description: "The table's columns in the file's order, with commas between."
        in: query
        name: columns
        required: false
        schema:
          type: string
          nullable: true
      - description: "Header names or keys whose values are left out, with commas\
          \ between."
        in: query
        name: ignore
        required: false
        schema:
          type: string
          nullable: true
      - description: "Whether to cut spaces off text, and read blank text as NULL.\
          \ Default: false."
        in: query
        name: trim
        required: false
        schema:
          type: boolean
          nullable: true
      - description: How many lines to pass over first.
        in: query
        name: skip
        required: false
        schema:
          type: integer
          format: int32
          nullable: true
      - description: "Default: the one in Content-Type, or else UTF-8."
        in: query
        name: charset
        required: false
        schema:
          type: string
          nullable: true
      - description: How to read 03/04/2026.
        in: query
        name: dateOrder
        required: false
        schema:
          type: string
          enum:
          - dmy
          - mdy
          - ymd
      - description: The mark before decimals.
        in: query
        name: decimal
        required: false
        schema:
          type: string
          enum:
          - point
          - comma
      - description: "Whether a CSV row with only empty fields is no row, or one of\
          \ NULLs."
        in: query
        name: emptyRows
        required: false
        schema:
          type: string
          enum:
          - skip
          - keep
      - description: The id of the session to run in.
        in: query
        name: session
        required: false
        schema:
          type: string
          nullable: true
      - description: Cancels the call after this many milliseconds.
        in: query
        name: timeoutMs
        required: false
        schema:
          type: integer
          format: int64
          nullable: true
      - description: "The unquoted CSV text that means NULL. Default: nothing."
        in: query
        name: "null"
        required: false
        schema:
          type: string
          nullable: true
      requestBody:
        content:
          application/x-ndjson:
            example: |
              {"id": 4}
              {"id": 5}
            schema:
              type: string
          text/csv:
            example: |
              id,body
              2,second
              3,third
            schema:
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Loaded"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Load a file into a table
      tags:
      - SQL
  /v1/workers:
    get:
      operationId: listWorkers
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsWorker"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the workers
      tags:
      - Cluster
    post:
      description: "For a name that is known, records its new address. Needs the admin\
        \ token."
      operationId: addWorker
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewWorker"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Worker"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Add a worker
      tags:
      - Cluster
components:
  schemas:
    Batch:
      type: object
      properties:
        session:
          type: string
          description: The id of the session to run in.
        statements:
          type: array
          items:
            $ref: "#/components/schemas/Statement"
        timeoutMs:
          type: integer
          format: int64
          description: Cancels the call after this many milliseconds.
        values:
          type: string
          enum:
          - json
          - text
      required:
      - statements
    Column:
      type: object
      properties:
        name:
          type: string
        type:
          type: string
          description: As in pg_type.typname.
    ItemsRunningQuery:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/RunningQuery"
    ItemsWorker:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Worker"
    Loaded:
      type: object
      properties:
        rowCount:
          type: integer
          format: int64
        skippedLines:
          type: integer
          format: int64
          description: "Titles and empty rows, if there were any."
    NewWorker:
      type: object
      properties:
        address:
          type: string
          description: Its gRPC host and port.
          example: 127.0.0.1:9093
          pattern: "^([A-Za-z0-9._-]+|\\[[0-9A-Fa-f:.]+\\]):[0-9]{1,5}$"
        name:
          type: string
          example: worker-3
          pattern: "^(?!catalog$)[A-Za-z0-9][A-Za-z0-9._-]{0,62}$"
      required:
      - address
      - name
    OpenedSession:
      type: object
      properties:
        id:
          type: string
    Problem:
      type: object
      description: "An error, as in RFC 9457."
      properties:
        column:
          type: string
        constraint:
          type: string
        detail:
          type: string
          description: PostgreSQL's message.
        errorDetail:
          type: string
          description: PostgreSQL's detail.
        hint:
          type: string
        line:
          type: integer
          format: int64
          description: "In a load: the file's line, from 1."
        node:
          type: string
          description: The server that failed.
        position:
          type: integer
          format: int32
          description: "The place in the SQL, in characters from 1."
        sqlState:
          type: string
          description: "0A000 means not supported, and the hint says what to do."
        statementIndex:
          type: integer
          format: int32
          description: "In a batch: the statement that failed, from 0."
        status:
          type: integer
          format: int32
        table:
          type: string
        title:
          type: string
      required:
      - detail
      - sqlState
      - status
    Query:
      type: object
      properties:
        params:
          type: array
          description: "The values of $1, $2 and so on."
          items:
            type: object
        session:
          type: string
          description: The id of the session to run in.
        sql:
          type: string
          description: "One statement, or several."
        timeoutMs:
          type: integer
          format: int64
          description: Cancels the call after this many milliseconds.
        values:
          type: string
          enum:
          - json
          - text
      required:
      - sql
    Result:
      type: object
      properties:
        columns:
          type: array
          items:
            $ref: "#/components/schemas/Column"
        error:
          $ref: "#/components/schemas/Problem"
        rowCount:
          type: integer
          format: int64
          description: "Rows returned or, for a statement with no result, changed."
        rows:
          type: array
          items:
            type: array
            items:
              type: object
        stats:
          $ref: "#/components/schemas/Stats"
    Results:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: "#/components/schemas/Result"
    RunningQuery:
      type: object
      properties:
        elapsedMs:
          type: integer
          format: int64
        id:
          type: string
        session:
          type: string
        sql:
          type: string
          description: Its first 2000 characters.
        startedAt:
          type: string
          format: date-time
    Statement:
      type: object
      properties:
        params:
          type: array
          items:
            type: object
        sql:
          type: string
      required:
      - sql
    Stats:
      type: object
      properties:
        merge:
          type: string
          enum:
          - streaming
          - eager
          - none
        rowsFromSegments:
          type: integer
          format: int64
        rowsShuffled:
          type: integer
          format: int64
          description: Rows sent to workers as a stage's input.
        rowsToCoordinator:
          type: integer
          format: int64
          description: Rows that workers sent to the coordinator or the catalog.
        segments:
          type: integer
          format: int32
          description: Foreign segments read.
        tasks:
          type: integer
          format: int32
          description: The plan's statements that ran on workers and segments.
        workers:
          type: integer
          format: int32
          description: Workers that ran a task.
    Worker:
      type: object
      properties:
        address:
          type: string
        name:
          type: string
        state:
          type: string
          example: active
  securitySchemes:
    token:
      description: The admin token or the query token. `howdah token` prints a local
        cluster's.
      scheme: bearer
      type: http
