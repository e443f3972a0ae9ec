FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN go run ./tools/release -out /dist "$TARGETOS/$TARGETARCH" && mkdir /skein && tar -xzf /dist/skein_*.tar.gz -C /skein

# The base has CA certificates, time zones, /tmp and a home folder, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
LABEL io.modelcontextprotocol.server.name="io.github.skein-mcp/skein"
COPY --from=build /skein/skein /usr/local/bin/
COPY --from=build /skein/LICENSE /skein/NOTICES /usr/share/doc/skein/
ENTRYPOINT ["/usr/local/bin/skein"]
CMD ["serve"]
