package main

import (
	"strings"
	"testing"
)

func TestGuardsAddUpAcrossFlagsVariablesAndTheFile(t *testing.T) {
	reads := map[string]string{
		"posts.get_post":       "{ posts { get_post(post_id: 1) { id } } }",
		"posts.list_posts":     "{ posts { list_posts { id } } }",
		"users.get_user":       "{ users { get_user(user_id: 1) { id } } }",
		"users.list_users":     "{ users { list_users { id } } }",
		"comments.get_comment": "{ comments { get_comment(comment_id: 1) { id } } }",
	}
	for key, suffix := range map[string]string{"exclude": "", "mark-write": "", "require-scope": "=staff,hr"} {
		flags := []string{
			"--config", configFile(t, "demo: true\n"+key+": ['posts.get_post"+suffix+"']"),
			"SKEIN_" + strings.ToUpper(strings.ReplaceAll(key, "-", "_")) + "=posts.list_posts" + suffix,
			"--" + key, "users.get_user" + suffix, "--" + key, "users.list_users" + suffix, "--mark-read", "posts.list_posts",
		}
		for address, query := range reads {
			want := exitErrors
			if address == "comments.get_comment" {
				want = 0
			}
			if got := invoke(t, append([]string{"query", query}, flags...)...); got.status != want {
				t.Errorf("under %s, %s gave %+v, want status %d", key, address, got, want)
			}
		}
		invoke(t, "check", flags[0], flags[1], "--"+key+"=").wantSaid(t, exitUsage, "--"+key)
	}
}

func TestASourcesOwnGuardsHoldBesideTheFlags(t *testing.T) {
	file := configFile(t, "sources: {blog: {demo: true, root: true, exclude: users.get_user, mark-write: users.list_users}}")
	got := invoke(t, "schema", "--config", file, "--exclude", "posts.get_post", "--mark-write", "posts.list_posts", "--mark-read", "users.*")
	for _, hidden := range []string{"get_user", "list_users", "get_post", "list_posts"} {
		if strings.Contains(got.stdout, hidden+"(") || !strings.Contains(got.stdout, "get_comment(") {
			t.Fatalf("want get_comment and no %s in %+v", hidden, got)
		}
	}
}

func TestTwoScopeRulesInOneValueAreRefused(t *testing.T) {
	invoke(t, "check", "--demo", "SKEIN_REQUIRE_SCOPE=posts.*=a,users.*=b").wantSaid(t, exitUsage, "holds two rules")
}

func TestGuardsAddUpOnAReload(t *testing.T) {
	const base = "version: 1\ndemo: true\n"
	file := tempFile(t, "skein.yaml", base+"exclude: users.list_users")
	r := serve(t, "--config", file, "--exclude", "posts.get_post", "--require-scope", "posts.list_posts=staff")
	r.want("{ users { list_users { id } } }", "VALIDATION_FAILED")

	rewrite(t, file, base+"exclude: users.get_user\nrequire-scope: comments.*=staff")
	r.await("reloaded: serving")
	r.want("{ users { list_users { id } } }", `"id":1`)
	r.want("{ users { get_user(user_id: 1) { id } } }", "VALIDATION_FAILED")
	r.want("{ posts { get_post(post_id: 1) { id } } }", "VALIDATION_FAILED")
	r.want("{ posts { list_posts { id } } }", "FORBIDDEN")
	r.want("{ comments { get_comment(comment_id: 1) { id } } }", "FORBIDDEN")
}

func TestNamingAHeaderDoesNotLiftTheFilesNone(t *testing.T) {
	file := configFile(t, "openapi: "+api(t)+"/openapi.json\nforward-header: none")
	// The API refuses a call that has the caller's Authorization.
	serve(t, "--config", file, "--forward-header", "X-A").want("{ me { get } }", `{"data":{"me":{"get":true}}}`)
}

func TestInstallKeepsTheGuardsOfVariables(t *testing.T) {
	invoke(t, "install", "cursor", "--print", "--demo", "--exclude", "a", "SKEIN_EXCLUDE=b", "SKEIN_REQUIRE_SCOPE=c=d,e", "SKEIN_ALLOW_WRITE=true", "SKEIN_INCLUDE=f").
		wantPrinted(t, `["serve", "--demo", "--exclude", "a", "--exclude", "b", "--require-scope", "c=d,e"]`)
}
