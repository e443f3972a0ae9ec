openapi: 3.1.0
info:
  title: Demo blog
  version: "1.0"
  description: A small blog held in memory. Changes last until the server stops.
servers:
  - url: https://blog.invalid
tags:
  - {name: users, description: The accounts that write posts and comments.}
  - {name: posts, description: "Articles, from draft to archive."}
  - {name: comments, description: Replies to posts.}

paths:
  /users:
    get:
      operationId: list_users
      tags: [users]
      summary: List users, oldest first.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: The users.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/User"}}
        "422": {$ref: "#/components/responses/Invalid"}
    post:
      operationId: create_user
      tags: [users]
      summary: Create a user.
      requestBody:
        description: The new user.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewUser"}
      responses:
        "201": {$ref: "#/components/responses/User"}
        "422": {$ref: "#/components/responses/Invalid"}

  /users/{user_id}:
    parameters:
      - $ref: "#/components/parameters/user_id"
    get:
      operationId: get_user
      tags: [users]
      summary: Get one user.
      responses:
        "200": {$ref: "#/components/responses/User"}
        "404": {$ref: "#/components/responses/NotFound"}

  /users/{user_id}/posts:
    parameters:
      - $ref: "#/components/parameters/user_id"
    get:
      operationId: list_user_posts
      tags: [users]
      summary: List the posts that a user wrote, oldest first.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200": {$ref: "#/components/responses/Posts"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}

  /posts:
    get:
      operationId: list_posts
      tags: [posts]
      summary: List or search posts, oldest first.
      parameters:
        - name: status
          in: query
          description: Only posts with this status.
          schema: {$ref: "#/components/schemas/PostStatus"}
        - name: search
          in: query
          description: Only posts with this text in the title or body.
          schema: {type: string}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200": {$ref: "#/components/responses/Posts"}
        "422": {$ref: "#/components/responses/Invalid"}
    post:
      operationId: create_post
      tags: [posts]
      summary: Create a post.
      requestBody:
        description: The new post.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewPost"}
      responses:
        "201": {$ref: "#/components/responses/Post"}
        "422": {$ref: "#/components/responses/Invalid"}

  /posts/{post_id}:
    parameters:
      - $ref: "#/components/parameters/post_id"
    get:
      operationId: get_post
      tags: [posts]
      summary: Get one post.
      responses:
        "200": {$ref: "#/components/responses/Post"}
        "404": {$ref: "#/components/responses/NotFound"}
    patch:
      operationId: update_post
      tags: [posts]
      summary: Edit, publish or archive a post.
      requestBody:
        description: The fields to change.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PostChanges"}
      responses:
        "200": {$ref: "#/components/responses/Post"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
    delete:
      operationId: delete_post
      tags: [posts]
      summary: Delete a post and its comments.
      responses:
        "204": {description: The post is gone.}
        "404": {$ref: "#/components/responses/NotFound"}

  /posts/{post_id}/comments:
    parameters:
      - $ref: "#/components/parameters/post_id"
    get:
      operationId: list_comments
      tags: [comments]
      summary: List the comments on a post, oldest first.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: The comments.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Comment"}}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
    post:
      operationId: create_comment
      tags: [comments]
      summary: Comment on a post.
      requestBody:
        description: The new comment.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewComment"}
      responses:
        "201": {$ref: "#/components/responses/Comment"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}

  /comments/{comment_id}:
    parameters:
      - {name: comment_id, in: path, required: true, description: The comment's id., schema: {type: integer}}
    get:
      operationId: get_comment
      tags: [comments]
      summary: Get one comment.
      responses:
        "200": {$ref: "#/components/responses/Comment"}
        "404": {$ref: "#/components/responses/NotFound"}
    delete:
      operationId: delete_comment
      tags: [comments]
      summary: Delete a comment.
      responses:
        "204": {description: The comment is gone.}
        "404": {$ref: "#/components/responses/NotFound"}

components:
  parameters:
    user_id: {name: user_id, in: path, required: true, description: The user's id., schema: {type: integer}}
    post_id: {name: post_id, in: path, required: true, description: The post's id., schema: {type: integer}}
    limit:
      name: limit
      in: query
      description: How many to return.
      schema: {type: integer, minimum: 1, maximum: 100, default: 20}
    offset:
      name: offset
      in: query
      description: How many to skip.
      schema: {type: integer, minimum: 0}

  responses:
    User:
      description: The user.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/User"}
    Post:
      description: The post.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Post"}
    Posts:
      description: The posts.
      content:
        application/json:
          schema: {type: array, items: {$ref: "#/components/schemas/Post"}}
    Comment:
      description: The comment.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Comment"}
    NotFound:
      description: Nothing has that id.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Invalid:
      description: A parameter or the body breaks a rule.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    User:
      type: object
      description: An account.
      required: [id, name, bio]
      properties:
        id: {type: integer, description: The user's id.}
        name: {type: string, description: A unique handle.}
        bio: {type: string, description: A line about the user.}
    NewUser:
      type: object
      description: A user to create.
      required: [name]
      properties:
        name: {type: string, minLength: 1, maxLength: 40, description: A handle that no one else has.}
        bio: {type: string, maxLength: 200, description: A line about the user.}
    Post:
      type: object
      description: An article.
      required: [id, user_id, title, body, status, created_at]
      properties:
        id: {type: integer, description: The post's id.}
        user_id: {type: integer, description: The author's id.}
        title: {type: string, description: The headline.}
        body: {type: string, description: The text.}
        status: {$ref: "#/components/schemas/PostStatus", description: Where the post stands.}
        created_at: {type: string, format: date-time, description: When it was written.}
    NewPost:
      type: object
      description: A post to create.
      required: [user_id, title]
      properties:
        user_id: {type: integer, description: The author's id.}
        title: {type: string, minLength: 1, maxLength: 200, description: The headline.}
        body: {type: string, maxLength: 5000, description: The text.}
        status: {$ref: "#/components/schemas/PostStatus", description: A draft if omitted.}
    PostChanges:
      type: object
      description: Changes to a post. An omitted field stays as it is.
      properties:
        title: {type: string, minLength: 1, maxLength: 200, description: The new headline.}
        body: {type: string, maxLength: 5000, description: The new text.}
        status: {$ref: "#/components/schemas/PostStatus", description: The new status.}
    PostStatus:
      type: string
      description: The stages of a post's life.
      enum: [draft, published, archived]
      x-enum-descriptions: [Still being written., Finished and current., No longer current.]
    Comment:
      type: object
      description: A reply to a post.
      required: [id, post_id, user_id, body, created_at]
      properties:
        id: {type: integer, description: The comment's id.}
        post_id: {type: integer, description: The post's id.}
        user_id: {type: integer, description: The author's id.}
        body: {type: string, description: The text.}
        created_at: {type: string, format: date-time, description: When it was written.}
    NewComment:
      type: object
      description: A comment to create.
      required: [user_id, body]
      properties:
        user_id: {type: integer, description: The author's id.}
        body: {type: string, minLength: 1, maxLength: 1000, description: The text.}
    Error:
      type: object
      description: Why a request failed.
      required: [message]
      properties:
        message: {type: string, description: What went wrong.}
