// Package expand replaces the variables in the values of a config file or a manifest.
package expand

import (
	"errors"
	"fmt"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// reference matches an escape, a variable with or without a default, or else the
// start of a malformed one.
var reference = lazy.Regexp(`\$\$\{|\$\{([A-Za-z_]\w*)(:-([^{}]*))?\}|\$\{`)

// Text replaces ${VAR} and ${VAR:-default}. What a variable holds is not
// expanded again. An empty one counts as unset, so that no filter or credential
// vanishes unnoticed.
func Text(text string, getenv func(string) string) (expanded string, errs []error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	expanded = reference().ReplaceAllStringFunc(text, func(match string) string {
		parts := reference().FindStringSubmatch(match)
		name, hasDefault, fallback := parts[1], parts[2] != "", parts[3]
		switch {
		case match == "$${":
			return "${"
		case name == "":
			errs = append(errs, errors.New("write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${"))
		case getenv(name) != "":
			return getenv(name)
		case !hasDefault:
			errs = append(errs, fmt.Errorf("the variable %s is unset or empty; set it, or write ${%[1]s:-default}", name))
		}
		return fallback
	})
	return expanded, errs
}
