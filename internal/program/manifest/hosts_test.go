package manifest

import "testing"

func TestWhatLooksLikeAHost(t *testing.T) {
	for param, want := range map[[2]string]bool{
		{"--hostname"}: true, {"--api-url"}: true, {"--baseURL"}: true, {"endpoint"}: true, {"--server"}: true, {"--vault-addr"}: true, {"--dsn"}: true,
		{"-H", "Daemon host to connect to"}: true, {"-s", "The address of the API server"}: true, {"--to", "URL of the service"}: true,
		{"-R", "Select another repository using the [HOST/]OWNER/REPO format"}: true, {"--peer", "Given as host:port"}: true,
		{"--host", "Only connect to this host"}: true, {"host-or-url"}: true,

		{"number", "number or url"}: false, {"--parent", "Set the parent issue by number or URL"}: false, {"--repo", "OWNER/REPO"}: false,
		{"--host", "only consider snapshots for this host"}: false, {"--group-by", "group snapshots by host, paths and tags"}: false,
		{"id-or-url"}: false, {"--email-address"}: false, {"--server-side-encryption"}: false, {"--title", "Title of the note"}: false,
	} {
		if got := (&Param{Name: param[0], Help: param[1]}).LooksLikeHost(); got != want {
			t.Errorf("%q looks like a host: %t", param, got)
		}
	}
}
