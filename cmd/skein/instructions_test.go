package main

import "testing"

func TestInstructionsFromEveryLayer(t *testing.T) {
	file := configFile(t, `instructions: |
  From the
  file.
instructions-for: {blog.users: "Top, a=b."}
sources:
  blog:
    demo: true
    instructions: Of the source.
    instructions_for:
      users.get_user: Of one.
`)
	invoke(t, "schema", "Query", "--config", file).wantPrinted(t, "# Instructions for this server: From the file.\n")
	invoke(t, "schema", "Query", "--config", file, "SKEIN_INSTRUCTIONS=Two,\nlines.").wantPrinted(t, "server: Two, lines.\n")
	invoke(t, "schema", "Query", "--config", file, "SKEIN_INSTRUCTIONS=No.", "--instructions", "A.", "--instructions", "B.").wantPrinted(t, "server: A. B.\n")
	invoke(t, "schema", "get_user", "--config", file).wantPrinted(t,
		"# Instructions for blog: Of the source.\n# Instructions for blog.users: Top, a=b.\n# Instructions for blog.users.get_user: Of one.\n")
	invoke(t, "check", "--demo", "--instructions-for", "user=A.").wantSaid(t, exitUsage, `--instructions-for "user" matches no domain or operation; did you mean "users"?`)
	invoke(t, "check", "--demo", "--instructions-for", "Be brief.").wantSaid(t, exitUsage, "ADDRESS=TEXT")
}

func TestInstructionsAreReloaded(t *testing.T) {
	const base, query = "version: 1\ndemo: true\n", `{ __type(name: "Query") { description fields { description } } }`
	file := tempFile(t, "skein.yaml", base+"instructions: Old.")
	r := serve(t, "--config", file)
	r.want(query, "Old.")
	rewrite(t, file, base+"instructions: New.\ninstructions-for: {users: Added.}")
	r.await("reloaded")
	r.want(query, `"New.","fields":[{"description":"Added.`)
}

func TestInstructionsForASourceThatIsDownAreNoError(t *testing.T) {
	early, late := newBackend(t), newBackend(t)
	late.down.Store(true)
	r := serve(t, "--config", configFile(t, joined(early, late)), "--instructions-for", "late=Of the source.", "--instructions-for", "late.me.get=Of one.")
	late.down.Store(false)
	r.await("source late is up")
	r.want(`{ __type(name: "LateMeQuery") { fields { description } } }`, "Of one.")
}
