package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTargetsAreChosenByName(t *testing.T) {
	if all := must(choose(nil)); len(all) != 6 {
		t.Errorf("the default is %v", all)
	}
	if got := must(choose([]string{"darwin/arm64", "darwin/arm64"})); !reflect.DeepEqual(got, []target{{"darwin", "arm64"}}) {
		t.Errorf("got %v", got)
	}
	if _, err := choose([]string{"macos/arm64"}); err == nil || !strings.Contains(err.Error(), "darwin/arm64") {
		t.Errorf("an unknown target gave %v", err)
	}
}

func TestWindowsGetsAZipFile(t *testing.T) {
	windows := target{"windows", "arm64"}
	got := must(windows.archive("1.2.3", []file{{name: windows.binary(), data: []byte("MZ"), executable: true}}))
	data := must(fs.ReadFile(must(zip.NewReader(bytes.NewReader(got.data), int64(len(got.data)))), "skein.exe"))
	if got.name != "skein_1.2.3_windows_arm64.zip" || string(data) != "MZ" {
		t.Errorf("%s holds %q", got.name, data)
	}
}

func manifestOf(t *testing.T, pkg file) (manifest packageJSON) {
	t.Helper()
	r := tar.NewReader(must(gzip.NewReader(bytes.NewReader(pkg.data))))
	for must(r.Next()).Name != "package/package.json" {
		continue
	}
	if err := json.Unmarshal(must(io.ReadAll(r)), &manifest); err != nil {
		t.Fatal(err)
	}
	return manifest
}

func TestThePackagesAndTheImageAgreeWithServerJSON(t *testing.T) {
	p := must(readProduct("../../server.json"))
	launcher := manifestOf(t, must(p.launcherPackage(targets, nil)))
	if launcher.Name != "skein-mcp" || launcher.MCPName != "io.github.skein-mcp/skein" {
		t.Errorf("the launcher is %+v", launcher)
	}
	for i, platform := range []string{"linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64", "win32-arm64"} {
		m := manifestOf(t, must(p.platformPackage(targets[i], nil)))
		if m.Name != "@skein-mcp/"+platform || m.OS[0]+"-"+m.CPU[0] != platform || launcher.Optional[m.Name] != m.Version {
			t.Errorf("the package for %s is %+v, and the launcher wants %v", platform, m, launcher.Optional)
		}
	}
	if label := `io.modelcontextprotocol.server.name="` + p.Name + `"`; !bytes.Contains(must(os.ReadFile("../../Dockerfile")), []byte(label)) {
		t.Errorf("the Dockerfile lacks the label %s", label)
	}
}
