package program

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/program/manifest"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A hostRule says which values of a parameter are refused because they could name a
// host, to which the program would then send its login.
type hostRule uint8

const (
	// noAddress refuses what any program might take for an address.
	noAddress hostRule = iota

	// ownerAndName also refuses HOST/OWNER/NAME with a host that has no dot.
	ownerAndName

	// anyHost refuses nothing.
	anyHost
)

func hostRuleOf(def *manifest.Param, command []string, global bool) hostRule {
	// A global flag needs allow to be exposed at all, so there it need not be about hosts.
	allowed := def.Allow && (!global || def.LooksLikeHost())
	switch {
	case allowed, def.Pattern != "", len(def.Choices) > 0:
		return anyHost
	case def.LooksLikeRepository(command):
		return ownerAndName
	case def.LooksLikeProse():
		return anyHost
	}
	return noAddress
}

const (
	// valueStart also matches after a comma, where a program may split a list.
	valueStart = `(?i)(^|,)[\s"']*`
	domain     = `(([\pL\pN_-]+\.)+(\pL{2,}|xn--[\w-]+)\.?|localhost|\d+(\.\d+){3}|\[[\da-f:.]*:[\da-f:.]*\])`
)

var (
	// address matches https://host and rest:https://host, https:host, //host, \\host,
	// user@host:path, example.com:8080, and a connection string as in name,host=x:path.
	address = lazy.Regexp(valueStart + `(([a-z][\w+.-]*:)+[/\\]{2}|(https?|s?ftps?|ssh|wss?):\S|[/\\]{2}[\w\[]|[\w.+-]+@[\w.\[\]-]+:|` +
		domain + `:\d+(/|$))|^:?[\w .+@-]+,[^/]*=.*:`)

	// hostAndPath matches example.com/a and host:8080/a.
	hostAndPath = lazy.Regexp(valueStart + `(\S+@)?(` + domain + `|[a-z][\w.-]*:\d+)/`)

	// remotePath matches host:path, as scp and tar read it, and :backend:path.
	remotePath = lazy.Regexp(`(?i)^(:?[a-z][\w.-]+|` + domain + `):`)

	// setting finds the keys of KEY=VALUE.
	setting = lazy.Regexp(`(?:^|[,;\s])([\w.-]+)=`)
)

// checkNamesNoHost passes what a spelling matches, since the manifest has then said
// what it means.
func (p *param) checkNamesNoHost(value string, spellings []spelling) *graph.Error {
	if p.hosts == anyHost {
		return nil
	}
	const cause = "it could name a host, which would get the program's login"
	matches := func(pattern func() *regexp.Regexp) bool { return pattern().MatchString(value) }
	localURL := hasPrefixFold(value, "file:///") || hasPrefixFold(value, "file:/") && !hasPrefixFold(value, "file://")
	if localURL && (p.hosts == noAddress || p.Path == manifest.WholePath) {
		return nil
	}
	if p.path == manifest.WholePath {
		s, _, _ := matchSpelling(spellings, value)
		if s == nil && (matches(address) || matches(remotePath)) {
			return p.refuse(value, cause, "If it is a file's name, put ./ before it.")
		}
		// A path that is only a guess may be no path to the program.
		if p.Path == manifest.WholePath || p.hosts != ownerAndName || strings.HasPrefix(value, "./") {
			return nil
		}
	}
	if p.hosts == ownerAndName {
		if hasRoomForHost(value) || matches(hostAndPath) {
			return p.refuse(value, cause, "Give NAME or OWNER/NAME, with no host.")
		}
		return nil
	}
	// The first folder of a path inside a repository or an archive may well have a dot.
	foreignPath := p.Path == manifest.NotPath && p.LooksLikePath() != "" && !p.LooksLikeHost()
	if matches(address) || matches(hostAndPath) && !foreignPath || setsHost(value) {
		return p.refuse(value, cause, "Give it without a host, such as by its number or name.")
	}
	return nil
}

func hasRoomForHost(name string) bool {
	return strings.Count(name, "/") > 1 || strings.ContainsAny(name, `:\`) || strings.LastIndexByte(name, '@') > 0
}

// setsHost reports a value such as s3.endpoint=example.com.
func setsHost(value string) bool {
	return slices.ContainsFunc(setting().FindAllStringSubmatch(value, -1), func(match []string) bool {
		return (&manifest.Param{Name: match[1]}).LooksLikeHost()
	})
}
