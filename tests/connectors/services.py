"""GitHub, Yuque and Feishu on loopback, paging and failing as their API references say."""

import json
from datetime import UTC, datetime
from hashlib import sha1
from itertools import count

from harness.site import Reply


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Service:
    """Stands in for a site's table of pages. `fault`, if set, is the answer to everything."""

    def __init__(self, site, clock):
        self.site, self.clock, self.fault, self.ids = site, clock, None, count(1)
        site.pages = self

    def get(self, _path, _default):
        return self.fault or self.answer

    def stamp(self):
        self.clock.advance(1)
        return int(self.clock())


class GitHub(Service):
    def __init__(self, site, clock):
        super().__init__(site, clock)
        self.url, self.token = site.url("/acme/tool"), None
        self.rows = {"releases": [], "issues": [], "pulls": [], "commits": []}
        self.not_modified = 0

    def add(self, kind, title, **fields):
        number, time = next(self.ids), iso(fields.pop("time", None) or self.stamp())
        row = {"id": number, "html_url": f"{self.url}/{kind}/{number}", "body": None, "created_at": time}
        if kind == "commits":
            person = {"name": "Dev", "date": time}
            commit = {"message": f"{title}\n\nWhy.", "author": person, "committer": person}
            row = {"sha": f"{number:040x}", "html_url": row["html_url"], "author": None, "commit": commit}
        elif kind == "releases":
            row |= {"tag_name": title, "name": None, "published_at": time, "author": {"login": "dev"}}
        else:
            row |= {"number": number, "title": title, "user": {"login": "dev"}}
        row |= fields
        self.rows[kind].insert(0, row)
        if kind == "pulls":
            self.rows["issues"].insert(0, row | {"pull_request": {}})
        return row

    def answer(self, request):
        given = request.headers["Authorization"]
        if given not in (None, f"Bearer {self.token}"):
            return Reply({"message": "Bad credentials"}, 401)
        kind, _, span = request.path.removeprefix("/api/v3/repos/acme/tool/").partition("/")
        shas = [row["sha"] for row in self.rows["commits"]]
        if (self.token and not given) or not (kind in self.rows or (span and span[:40] in shas)):
            return Reply({"message": "Not Found"}, 404)
        if kind == "commits" and not shas:
            return Reply({"message": "Git Repository is empty."}, 409)
        if span:
            base, head = map(shas.index, span.split("..."))
            rows = self.rows["commits"][head:base][::-1]
        elif kind == "commits":
            rows = self.rows[kind][shas.index(request.query.get("sha", shas[0])) :]
        else:
            rows = self.rows[kind]
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        shown = rows[(page - 1) * size : page * size]
        body = {"total_commits": len(rows), "commits": shown} if span else shown
        headers = {"ETag": f'W/"{sha1(json.dumps(body).encode()).hexdigest()}"'}
        if request.headers["If-None-Match"] == headers["ETag"]:
            self.not_modified += 1
            return Reply("", 304, headers)
        if len(rows) > page * size:
            headers["Link"] = f'<{self.site.url(request.path)}?page={page + 1}>; rel="next"'
        return Reply(body, headers=headers)


class Yuque(Service):
    token = "yuque-token-0123456789"

    def __init__(self, site, clock):
        super().__init__(site, clock)
        self.url, self.documents = site.url("/team/book"), []

    def add(self, title, status=1):
        number, time = next(self.ids), iso(self.stamp())
        times = dict.fromkeys(("created_at", "updated_at", "content_updated_at", "first_published_at"), time)
        self.documents.append({"id": number, "slug": f"s{number}", "title": title, "status": status, **times})
        return self.documents[-1]

    def answer(self, request):
        if request.headers["X-Auth-Token"] != self.token:
            return Reply({"status": 401, "message": "Unauthorized"}, 401)
        if number := request.path.removeprefix("/api/v2/repos/team/book/docs").strip("/"):
            document = self.documents[int(number) - 1]
            return {"data": document | {"body": f"{document['title']}的正文"}}
        offset, limit = int(request.query["offset"]), int(request.query["limit"])
        if limit > 100:
            return Reply({"status": 422, "message": "Validation Failed"}, 422)
        return {"meta": {"total": len(self.documents)}, "data": self.documents[offset : offset + limit]}


class Feishu(Service):
    app = {"app_id": "cli_a1b2c3d4e5", "app_secret": "feishu-secret-0123456789"}  # noqa: RUF012

    def __init__(self, site, clock):
        super().__init__(site, clock)
        self.tokens, self.closed = [], set()
        self.nodes = {"top": {"parent": None, "title": "Top", "type": "docx", "created": "1", "edited": "1"}}

    def add(self, title, parent="top", kind="sheet"):
        token, time = f"n{next(self.ids)}", str(self.stamp())
        self.nodes[token] = {"parent": parent, "title": title, "type": kind, "created": time, "edited": time}
        return token

    def answer(self, request):
        path, query = request.path.removeprefix("/open-apis/"), request.query
        if path == "auth/v3/tenant_access_token/internal":
            if request.json() != self.app:
                return {"code": 10014, "msg": "app secret invalid"}
            self.tokens.append(f"t-g104tenant{len(self.tokens)}ABCDEFGH")
            return {"code": 0, "msg": "ok", "tenant_access_token": self.tokens[-1], "expire": 7200}
        if request.headers["Authorization"] != f"Bearer {self.tokens[-1]}":
            return Reply({"code": 99991663, "msg": "Invalid access token for authorization"}, 400)
        if self.closed & {*query.values(), *path.split("/")}:
            return Reply({"code": 131006, "msg": "permission denied"}, 400)
        return {"code": 0, "msg": "success", "data": self.data(path.split("/"), query)}

    def data(self, path, query):
        match path:
            case ["drive", "v1", "files"]:
                return self.page(query, query["folder_token"], 200, self.file, "files", "next_page_token")
            case ["wiki", "v2", "spaces", "get_node"]:
                return {"node": self.node(query["token"])}
            case ["wiki", "v2", "spaces", "7", "nodes"]:
                return self.page(query, query.get("parent_node_token"), 50, self.node, "items", "page_token")
            case ["docx", "v1", "documents", token, "raw_content"]:
                return {"content": f"Text of {self.nodes[token]['title']}"}
            case ["docx", "v1", "documents", token]:
                return {"document": {"title": self.nodes[token]["title"], "revision_id": len(self.nodes)}}

    def page(self, query, parent, most, shape, key, token_key):
        tokens = [token for token, node in self.nodes.items() if node["parent"] == parent]
        start = int(query.get("page_token", 0))
        end = start + int(query["page_size"])
        assert end - start <= most
        more = {"has_more": True, token_key: str(end)} if end < len(tokens) else {"has_more": False}
        return {key: list(map(shape, tokens[start:end])), **more}

    def file(self, token):
        node = self.nodes[token]
        times = {"created_time": node["created"], "modified_time": node["edited"]}
        return {"token": token, "name": node["title"], "type": node["type"], "url": self.site.url(f"/{token}"), **times}

    def node(self, token):
        node = self.nodes[token]
        return {
            "space_id": "7",
            "node_token": token,
            "obj_token": token,
            "obj_type": node["type"],
            "title": node["title"],
            "has_child": any(other["parent"] == token for other in self.nodes.values()),
            "node_create_time": node["created"],
            "obj_edit_time": node["edited"],
        }
