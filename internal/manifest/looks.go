package manifest

import "regexp"

var (
	pathName       = regexp.MustCompile(`(?i)(^|[-_])(files?|paths?|dirs?|director(y|ies)|folders?|filenames?|output|dest|destination)($|[-_])`)
	credentialName = regexp.MustCompile(`(?i)(^|[-_])(password|passwd|passphrase|secret|token|credentials?|api-?key)($|[-_])`)
	commandName    = regexp.MustCompile(`(?i)(^|[-_])(command|cmd|exec|shell|editor|pager|program|script|hook)($|[-_])`)
)

// LooksLikePath returns where the parameter seems to name a file, or "".
func (p *Param) LooksLikePath() Path {
	if p.takesText() && pathName.MatchString(p.Name) {
		return WholePath
	}
	return ""
}

// LooksLikeCredential reports that the parameter seems to take or show a secret.
func (p *Param) LooksLikeCredential() bool { return credentialName.MatchString(p.Name) }

// LooksLikeCommand reports that the parameter seems to run another program.
func (p *Param) LooksLikeCommand() bool { return commandName.MatchString(p.Name) }

func (p *Param) takesText() bool { return (p.Type == "" || p.Type == String) && p.Choices == nil }
