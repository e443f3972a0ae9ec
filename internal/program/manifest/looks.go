package manifest

import (
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// These guesses err towards yes: a wrong yes costs a line in the manifest, and a
// wrong no exposes a file, a secret or a shell. Patterns for names are matched
// against lower-case words joined by hyphens.
var (
	pathName = lazy.Regexp(`(^|-)(\w*(file|path|folder)s?|\w*dirs?|director(y|ies)|(file|dir|path)-?names?)(-(name|list|in|out|to)|\d)?$` +
		`|(^|-)(files?|paths?|dirs?|director(y|ies))-(from|to|or)(-|$)|(in|ex)clude-from$|(^|-)(cwd|chdir|mount-?point|\w*cert|socket|keyring|keystore)$` +
		`|^(in|out|input|output|src|source|dst|dest|destination|config|kubeconfig|root|log)s?\d?$`)
	notPathName = lazy.Regexp(`(^|-)(profiles?|xpath|json-?path|redir)$|(^|-)(url|uri|api|http|max|min|num)-(path|file)s?$`)
	pathHelp    = lazy.Regexp(`(?i)^(an? |the )?(\w+ )?(paths?|files?|file ?names?|director(y|ies)|folders?)( (to|of|for|in|into|where|that|which|with|containing|holding|from)\b|[.,]|$| [(-])` +
		`|^(add|attach|upload) (an? |the )?(\w+ )?file\b|\b(in|from) an? (\w+ )?file\b|^(write|save)\b.* here\b` +
		`|\b(read|load|writ|sav|stor|output|report|log|dump|export|import|download|extract)\w*\b.*\b(from|to|into|in) (an? |the |this |that )?(given |specified |named |local |\w+ )?(file|directory|folder|path)\b` +
		`|\b(paths? (to|of)|(file|local|directory) paths?|on disk)\b|` + "`(file|path|dir|directory|folder|filename)`")
	notPathHelp = lazy.Regexp(`(?i)^(the )?(\w+ )?(format|level|style|mode)\b`)
	atHelp      = lazy.Regexp(`(?i)(^|[^\w@])@[<{\[]?(file|path)|["'` + "`" + `]@["'` + "`" + `].*\bfile\b|\b(with|by) (an? )?@.*\bfile\b|@ syntax`)
	keyHelp     = lazy.Regexp(`(?i)\b(key|name|field)>?=`)
	keyPathHelp = lazy.Regexp(`(?i)\b(key|name)>?=\]?<?(file|path|dir)`)

	credentialName = lazy.Regexp(`(^|-)(\w*password|passwd|passphrase|pass|pwd|secrets?|token|credentials?|creds|cookies?|bearer|jwt|otp|auth|authorization|` +
		`(api|access|secret|private|client|account|license|encryption|signing)-?key)(-(file|path|command|cmd|stdin|env|id|key|value|base64|\d))?$`)
	notCredentialName = lazy.Regexp(`(^|-)(page|next|continuation|pagination|starting|sync|idempotency|max|min)-token$|^(no|skip)-|(first|second|single|one|two|multi)-pass$`)
	credentialSwitch  = lazy.Regexp(`(^|-)(show|print|display|reveal|dump|include|with|ask|prompt|stdin)(-|$)|pass|token|credential`)
	orAnID            = lazy.Regexp(`(?i) or (\w+[ _-])?id$`)
	credentialHelp    = lazy.Regexp(`(?i)^(an? |the |your )?(\w+ ){0,2}(password|passphrase|(api|access|secret|private) key|(api|access|auth|authentication|bearer) token|client secret)( (to|for|of|used)\b|[.,]|$| \()` +
		`|\b(display|show|print|reveal)s? (the )?(\w+ )?(token|password|secret)s?($|[.,]| in\b)`)

	commandName = lazy.Regexp(`(^|-)(commands?|cmd|exec|execute|executable|eval|shell|editor|pager|browser|program|script|hook|interpreter|entrypoint|rsh|askpass)(-(batch|path|file|line|args))?$` +
		`|(^|-)(upload|receive)-pack$`)
	commandHelp = lazy.Regexp(`(?i)\b(shell|external) (command|program)|\b(command|program|script|executable|binary) (to|that is|which is) (be )?(run|execute|invoke|launch|call|use)` +
		`|^(run|execute|invoke|launch)s? (an? |the |this )?(given |specified )?(command|program|script)\b|\bpath (to|of) (the |an? )?(\S+ )?(executable|binary|program)\b` +
		`|\b(in|with|opens?|launch) (the |a |your )?(default )?(web |text )?(browser|editor)\b`)

	wordStart = lazy.Regexp(`([a-z])([A-Z])`)
	notWord   = lazy.Regexp(`[^a-z0-9]+`)
)

// LooksLikePath returns where the parameter seems to name a file, or "".
func (p *Param) LooksLikePath() Path {
	if !p.takesFreeText() {
		return ""
	}
	name := p.nameWords()
	mentionsAt := atHelp().MatchString(p.Help)
	switch {
	case mentionsAt && keyHelp().MatchString(p.Help):
		return KeyAtPath
	case mentionsAt:
		return AtPath
	case keyPathHelp().MatchString(p.Help):
		return KeyPath
	case pathHelp().MatchString(p.Help):
		return WholePath
	case pathName().MatchString(name) && !notPathName().MatchString(name) && !notPathHelp().MatchString(p.Help):
		return WholePath
	}
	return ""
}

// LooksLikeCredential reports that the parameter seems to take or show a secret.
func (p *Param) LooksLikeCredential() bool {
	name := p.nameWords()
	if !p.takesFreeText() && p.Type != Boolean || notCredentialName().MatchString(name) {
		return false
	}
	switch {
	case credentialHelp().MatchString(p.Help):
		return true
	case p.Type == Boolean && !credentialSwitch().MatchString(name):
		return false // It holds no secret, and --secret or --auth neither shows nor asks for one.
	case strings.HasSuffix(name, "key") && orAnID().MatchString(p.Help):
		return false // A key for which an ID will do is a name.
	}
	return credentialName().MatchString(name)
}

// LooksLikeCommand reports that the parameter seems to run another program, an
// editor or a browser included.
func (p *Param) LooksLikeCommand() bool {
	name := p.nameWords()
	if !p.takesFreeText() && p.Type != Boolean || strings.HasPrefix(name, "no-") {
		return false
	}
	return commandName().MatchString(name) || commandHelp().MatchString(p.Help)
}

func (p *Param) takesFreeText() bool { return p.IsText() && len(p.Choices) == 0 }

func (p *Param) nameWords() string {
	name := strings.ToLower(wordStart().ReplaceAllString(p.Name, "$1-$2"))
	return strings.Trim(notWord().ReplaceAllString(name, "-"), "-")
}
