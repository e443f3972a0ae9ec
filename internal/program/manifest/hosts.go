package manifest

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A program sends its login to the host that it is told to call. These guesses say
// which parameters could tell it, and like those in looks.go they err towards yes.
var (
	hostName = lazy.Regexp(`(^|-)(\w*hosts?|\w*hostnames?|servers?|endpoints?|\w*urls?|uris?|addr|address(es)?|prox(y|ies)|registry|registries|domain|gateway|brokers?|` +
		`dsn|connection-string|conn-?str(ing)?|api-(base|root)|ip|fqdn)(-(name|port|override|\d))?$`)
	notHostName = lazy.Regexp(`(^|-)(e?mail|mac|from|reply-to|street|billing|shipping)-address(es)?$|(^|-)(ghost|curl)$|^no-`)
	hostHelp    = lazy.Regexp(`(?i)^(an? |the |your )?([\w-]+ ){0,3}(host ?names?|hosts?|servers?|endpoints?|urls?|uris?|registry|proxy)( (to|of|for|at|where|that|which|used|name|address|and port|or host)\b|[.,:]|$| [(-])` +
		`|\b(address|name) of (the |an? |your )?([\w-]+ ){0,2}(server|host|daemon|api)\b|\b(connect|talk|send requests) to\b` +
		`|\[<?(host|hostname|server)>?[/:]\]|\b(host|hostname|server)>?\[?:\[?<?port\b|\(url or host\)|` + "`(url|uri|host|hostname|server|endpoint|address)`")

	// otherForm matches a name or help that offers a URL as one way among others to give a value.
	otherForm = lazy.Regexp(`(?i)(\w),? or (an? |the )?([\w-]+[ -])?ur[li]s?\b`)

	// picksRecords matches help in which a host is a property of what is listed.
	picksRecords = lazy.Regexp(`(?i)^(only (consider|show|list|include)|(filter|group|sort) (\w+ )?(by|on))\b`)

	repositoryName = lazy.Regexp(`(^|-)(repo|repository|team)\d?$`)
	repositoryHelp = lazy.Regexp(`(?i)^(an? |the )?(\w+ )?repository( (to|location|in|as)\b|[.,]|$| \()|\burl of the repository\b|\b(owner|org)>?/<?(repo|name)`)
	proseName      = lazy.Regexp(`(^|-)(body|title|message|msg|comment|description|desc|text|notes?|summary|subject|content|caption|reason|readme|` +
		`query|search|filter|patterns?|regexp?|keywords?)$`)
	mentionsURL = lazy.Regexp(`(?i)\bur[li]s?\b`)
)

// LooksLikeHost reports that all the parameter seems to do is to name a host, a server,
// an endpoint or a URL, or that its help shows a place for a host.
func (p *Param) LooksLikeHost() bool {
	name := p.nameWords()
	switch {
	case !p.takesFreeText(), notHostName().MatchString(name), picksRecords().MatchString(p.Help):
		return false
	case hostName().MatchString(otherForm().ReplaceAllString(strings.ReplaceAll(name, "-or-", " or "), "$1")):
		return true
	}
	return hostHelp().MatchString(otherForm().ReplaceAllString(p.Help, "$1"))
}

// LooksLikeRepository reports that the parameter of a command with these words seems to
// take a name such as OWNER/NAME, before which many programs accept a host.
func (p *Param) LooksLikeRepository(command []string) bool {
	name := p.nameWords()
	namesTheSubject := p.Name == "name" && len(command) > 1 && slices.ContainsFunc(command[len(command)-2:], repositoryName().MatchString)
	return p.takesFreeText() && (repositoryName().MatchString(name) || repositoryHelp().MatchString(p.Help) || namesTheSubject)
}

// LooksLikeProse reports that the parameter seems to take words, in which a URL is only text.
func (p *Param) LooksLikeProse() bool {
	return proseName().MatchString(p.nameWords()) && !mentionsURL().MatchString(p.Help)
}
