"""FastMCP over an OpenAPI description: fastmcp_peer.py MODE DESCRIPTION BASE_URL.

The mode "all" serves a tool for each endpoint on stdio, and "search" serves BM25
search over them. Both turn off output validation, which is FastMCP at its fastest;
"default-all" and "default-search" leave it on.
"rank" reads one request a line and prints the hits
of the same search as JSON, without listing every tool again for each request.
"""

import asyncio
import json
import sys

import httpx
from fastmcp import FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform
from fastmcp.server.transforms.search.base import serialize_tools_for_output_markdown


async def rank(server, search):
    tools = await server.list_tools()
    for line in sys.stdin:
        hits = await search._search(tools, line.strip())
        print(json.dumps([{"operation": f"{t._route.method} {t._route.path}"} for t in hits]))


def main(mode, description, base_url):
    with open(description, encoding="utf-8") as file:
        spec = json.load(file)
    client = httpx.AsyncClient(base_url=base_url)
    server = FastMCP.from_openapi(spec, client=client, validate_output=mode.startswith("default-"))
    search = BM25SearchTransform(search_result_serializer=serialize_tools_for_output_markdown)
    if mode == "rank":
        asyncio.run(rank(server, search))
        return
    if mode.endswith("search"):
        server.add_transform(search)
    server.run(show_banner=False)


main(*sys.argv[1:])
