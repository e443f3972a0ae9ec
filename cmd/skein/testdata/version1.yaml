# A version 1 file with every key that the format began with. It must always
# load: add to it, but change nothing.
version: 1

demo: true
base-url: ${API_URL:-http://127.0.0.1:9}
header:
  Authorization: Bearer ${API_TOKEN:-none}
openapi-header: ["X-Docs: 1"]
server-variable: {region: eu}
allow-ref-origin: http://127.0.0.1:9
response_header: [X-Request-Id]
ca-cert: ca.pem
client-cert: client.pem
client-key: client.key

include: [users.*, posts.*, comments.*]
exclude: users.list_user_posts
allow-write: true
write-include: posts.*
mark-read: []
mark-write: []
forward-header: none
mode: simple
progressive-threshold: 30

max-depth: 8
max-fields: 0
max-calls: 50
max-in-flight: 4
timeout: 10s
max-document-bytes: 64KiB
max-reply-bytes: 1MB
max-result-bytes: 1048576
max-description-bytes: 16MiB
max-inline-bytes: 16KiB
max-output-bytes: 1GiB
output-expiry: 1h
output-dir: results
debug: false

http: 127.0.0.1:0
allow-origin: [http://127.0.0.1:3000]
allow-host: [localhost]
caller-credentials: false
max-body-bytes: 1MiB
strict: false
dry-run: false

paging:
  GET /users: none
  GET /posts:
    style: offset
    param: offset
    first: 0

relations:
  - {type: Post, field: user, rename: author}
  - {type: Comment, field: post, drop: true}
  - type: Comment
    field: siblings
    operation: comments.list_comments
    args: {post_id: post_id}

batches:
  - operation: posts.get_post
    with: posts.list_posts
    argument: search
    key: id
    size: 20
