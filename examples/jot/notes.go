package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
)

// A Note is one file of a book.
type Note struct {
	Title string   `json:"title"`
	Tags  []string `json:"tags"`
	Text  string   `json:"text"`
}

// A book is a folder of notes.
type book struct{ dir string }

func (b *book) path(title string) string { return filepath.Join(b.dir, fmt.Sprintf("%x.json", title)) }

func (b *book) read() ([]Note, error) {
	notes := []Note{}
	files, err := os.ReadDir(b.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return notes, nil
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) == ".json" {
			var note Note
			text, readErr := os.ReadFile(filepath.Join(b.dir, file.Name()))
			err, notes = errors.Join(err, readErr, json.Unmarshal(text, &note)), append(notes, note)
		}
	}
	return notes, err
}

func newRoot() *cobra.Command {
	b := &book{}
	root := &cobra.Command{Use: "jot", Short: "Keep notes", SilenceUsage: true}
	root.PersistentFlags().StringVar(&b.dir, "book", "book", "folder that holds the notes")
	note := &cobra.Command{Use: "note", Short: "Work with notes"}
	note.AddCommand(listCommand(b), addCommand(b), &cobra.Command{
		Use: "delete TITLE", Short: "Delete a note", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return os.Remove(b.path(args[0])) },
	})
	root.AddCommand(note, exportCommand(b))
	return root
}

func listCommand(b *book) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List notes", Args: cobra.NoArgs}
	tag := cmd.Flags().String("tag", "", "only those with this tag")
	limit := cmd.Flags().Uint("limit", 20, "at most this many")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		notes, err := b.read()
		if err != nil {
			return err
		}
		notes = slices.DeleteFunc(notes, func(n Note) bool { return *tag != "" && !slices.Contains(n.Tags, *tag) })
		notes = notes[:min(uint(len(notes)), *limit)]
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(notes)
		}
		for _, note := range notes {
			fmt.Println(note.Title)
		}
		return nil
	}
	return cmd
}

func addCommand(b *book) *cobra.Command {
	cmd := &cobra.Command{Use: "add TITLE", Short: "Add a note, with its text from stdin, and print it as JSON", Args: cobra.ExactArgs(1)}
	tags := cmd.Flags().StringSlice("tag", nil, "tags to give it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := io.ReadAll(cmd.InOrStdin())
		if err != nil {
			return err
		}
		if _, err := os.Stat(b.path(args[0])); err == nil {
			return fmt.Errorf("there is already a note called %q", args[0])
		}
		note, err := json.Marshal(Note{Title: args[0], Tags: *tags, Text: string(text)})
		if err := errors.Join(err, os.MkdirAll(b.dir, 0o700), os.WriteFile(b.path(args[0]), note, 0o600)); err != nil {
			return err
		}
		fmt.Println(string(note))
		return nil
	}
	return cmd
}

func exportCommand(b *book) *cobra.Command {
	return &cobra.Command{
		Use: "export FILE", Short: "Write all the notes to a Markdown file", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			notes, err := b.read()
			if err != nil {
				return err
			}
			var page []byte
			for _, note := range notes {
				page = fmt.Appendf(page, "# %s\n\n%s\n", note.Title, note.Text)
			}
			return os.WriteFile(args[0], page, 0o600)
		},
	}
}
