package manifest

import "testing"

func TestWhatLooksLikeAPath(t *testing.T) {
	for _, c := range []struct {
		name, help string
		want       Path
	}{
		{"--file", "", WholePath},
		{"--outDir", "", WholePath},
		{"--logfile", "", WholePath},
		{"--files-from-raw", "", WholePath},
		{"--cacert", "", WholePath},
		{"SRC", "", WholePath},
		{"path2", "", WholePath},
		{"--output", "Where it goes", WholePath},
		{"--target", "directory to extract data to", WholePath},
		{"--differ", "Report all changes to this file", WholePath},
		{"--bundle", "Path to a bundle", WholePath},
		{"--rules", "take the rules of `file`", WholePath},
		{"--values", "specify values in a YAML file or a URL", WholePath},
		{"-o", "write the report here", WholePath},
		{"--data", "The body, or @file", AtPath},
		{"--field", `Add a field in key=value form (use "@<path>" to read a file)`, KeyAtPath},
		{"--attach", "As name=path", KeyPath},
		{"--output", "Output format", ""},
		{"--profile", "", ""},
		{"--file-type", "", ""},
		{"--assignee", `Use "@me" for yourself`, ""},
		{"--exclude", "Exclude files matching a pattern", ""},
		{"--title", "Title of the note", ""},
	} {
		if got := (&Param{Name: c.name, Help: c.help}).LooksLikePath(); got != c.want {
			t.Errorf("%s (%s) looks like %q, want %q", c.name, c.help, got, c.want)
		}
	}
	for _, p := range []Param{{Name: "--file", Type: Boolean}, {Name: "--output", Choices: []string{"a", "b"}}} {
		if got := p.LooksLikePath(); got != "" {
			t.Errorf("%+v takes no free text, but looks like %q", p, got)
		}
	}
}

func TestWhatLooksLikeACredentialOrACommand(t *testing.T) {
	for _, c := range []struct {
		Param
		credential, command bool
	}{
		{Param{Name: "--token"}, true, false},
		{Param{Name: "--apiKey"}, true, false},
		{Param{Name: "--secret-access-key"}, true, false},
		{Param{Name: "--new-password-file"}, true, false},
		{Param{Name: "--show-token", Type: Boolean}, true, false},
		{Param{Name: "-k", Help: "Your API key for the service"}, true, false},
		{Param{Name: "--password-command"}, true, true},
		{Param{Name: "--exec-batch"}, false, true},
		{Param{Name: "--stdin-from-command", Type: Boolean}, false, true},
		{Param{Name: "--web", Type: Boolean, Help: "Open the page in the browser"}, false, true},
		{Param{Name: "--after", Help: "A program to run afterwards"}, false, true},
		{Param{Name: "--ssh", Help: "Path to the ssh binary"}, false, true},
		{Param{Name: "--license-key"}, true, false},
		{Param{Name: "--with-secrets", Type: Boolean}, true, false},
		{Param{Name: "--password", Type: Boolean}, true, false},
		{Param{Name: "--secret", Type: Boolean, Help: "Print the secret"}, true, false},
		{Param{Name: "--secret", Type: Boolean, Help: "Show only secret notes"}, false, false},
		{Param{Name: "license-key", Help: "license-key or spdx-id"}, false, false},
		{Param{Name: "--page-token"}, false, false},
		{Param{Name: "--max-tokens", Type: Integer}, false, false},
		{Param{Name: "secret-name"}, false, false},
		{Param{Name: "--author"}, false, false},
		{Param{Name: "--no-pager", Type: Boolean}, false, false},
		{Param{Name: "--shell", Choices: []string{"bash", "zsh"}}, false, false},
		{Param{Name: "--description"}, false, false},
	} {
		if credential, command := c.LooksLikeCredential(), c.LooksLikeCommand(); credential != c.credential || command != c.command {
			t.Errorf("%s: credential %t, command %t", c.Name, credential, command)
		}
	}
}
