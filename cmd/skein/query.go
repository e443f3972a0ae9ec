package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/telemetry/export"
)

func queryCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query DOC",
		Short: "Run a query or mutation and print the GraphQL response",
		Long: `Run a query or mutation and print the GraphQL response.

DOC is the document itself, a .graphql file, or - for stdin. The exit status is
1 if the response has errors.`,
		Example: `  skein query --demo '{ posts { list_posts { id title } } }'
  skein query --demo --variables '{"id": 1}' 'query ($id: Int!) { users { get_user(user_id: $id) { name } } }'
  skein query --demo --allow-write --dry-run 'mutation { posts { delete_post(post_id: 1) } }'`,
		Args: arguments(1, "one GraphQL document"),
	}
	var req skein.Request
	var variables string
	var dryRun bool
	cmd.Flags().Var(single{&variables}, "variables", "the document's variables, as a `JSON` object")
	cmd.Flags().StringVar(&req.OperationName, "operation-name", "", "`NAME` of the operation to run, if the document has several")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the calls that would be made, and make none")
	l := newLoader(p, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if req.Variables, err = readVariables(variables); err != nil {
			return err
		}
		if req.Query, err = readDocument(args[0], p.stdin); err != nil {
			return err
		}
		server, err := l.load(cmd)
		if err != nil {
			return err
		}
		var resp skein.Response
		if dryRun {
			resp = server.Validate(l.team.asGranted(cmd.Context()), req)
		} else {
			flush, err := export.Start(cmd.Context(), l.logger(), false)
			if err != nil {
				return err
			}
			defer flush()
			resp = server.Execute(l.team.asGranted(cmd.Context()), req)
		}
		if _, err = p.stdout.Write(append(resp.JSON, '\n')); err == nil && resp.HasErrors {
			return errResult
		}
		return err
	}
	return cmd
}

func readVariables(text string) (json.RawMessage, error) {
	if text == twice {
		return nil, errors.New("--variables is given more than once; put them all in one JSON object")
	}
	raw := bytes.TrimSpace([]byte(text))
	if len(raw) > 0 && json.Unmarshal(raw, new(map[string]json.RawMessage)) != nil {
		return nil, errors.New(`--variables is not a JSON object; write it as '{"id": 1}', with the quotes`)
	}
	return raw, nil
}

func readDocument(arg string, stdin io.Reader) (string, error) {
	from := stdin
	switch ext := filepath.Ext(arg); {
	case arg == "-":
	case (ext == ".graphql" || ext == ".gql") && !strings.Contains(arg, "{"):
		text, err := os.ReadFile(arg)
		if err != nil {
			return "", fmt.Errorf("cannot read the document: %w", err)
		}
		from = bytes.NewReader(text)
	default:
		return arg, nil
	}
	text, err := io.ReadAll(decoded(from))
	if err != nil {
		return "", fmt.Errorf("cannot read the document: %w", err)
	}
	return string(text), nil
}

// decoded reads UTF-8, or the encoding that a byte-order mark names.
func decoded(from io.Reader) io.Reader {
	return transform.NewReader(from, unicode.BOMOverride(transform.Nop))
}
