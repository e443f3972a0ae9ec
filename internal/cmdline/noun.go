package cmdline

// NounAnnotation marks the cobra noun in its program's tree, whatever it is called.
const NounAnnotation = "skein_noun"
