"""What a definition and an import look like in each language's grammar.

A capture named `function`, `class`, `interface` or `type` is a definition of that kind, called
`name`. `owner` is the type that a method is attached to from outside, and `base` what it extends.
An `impl` only lends its name to what is inside it.
"""

import posixpath
from dataclasses import dataclass


@dataclass(frozen=True)
class Grammar:
    language: str
    package: str
    query: str
    entry: str = "language"


_PYTHON = """
(function_definition name: (_) @name) @function
(class_definition name: (_) @name superclasses: (_)? @base) @class
(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_from_statement) @from
"""

_SCRIPT = """
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)])
  @function
(class_declaration name: (_) @name (class_heritage)? @base) @class
(import_statement source: (string) @import)
(export_statement source: (string) @import)
((call_expression function: [(identifier) (import)] @loader
  arguments: (arguments . (string) @import))
  (#any-of? @loader "require" "import"))
"""

_TYPESCRIPT = f"""{_SCRIPT}
(abstract_class_declaration name: (_) @name (class_heritage)? @base) @class
(interface_declaration name: (_) @name (extends_type_clause)? @base) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
"""

_GO = """
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @function
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @base)) @class
(type_spec name: (_) @name type: (interface_type) @base) @interface
(type_spec name: (_) @name type: [(type_identifier) (qualified_type) (function_type) (map_type)
  (slice_type) (pointer_type) (array_type) (channel_type) (generic_type)]) @type
(import_spec path: (_) @import)
"""

_RUST = """
(function_item name: (_) @name) @function
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @type
(type_item name: (_) @name) @type
(trait_item name: (_) @name bounds: (_)? @base) @interface
(impl_item trait: (_)? @base type: (_) @name) @impl
(use_declaration argument: (_) @use)
(mod_item name: (_) @module !body)
"""

_BY_SUFFIX = {
    suffix: grammar
    for suffixes, grammar in [
        (".py .pyi", Grammar("python", "tree_sitter_python", _PYTHON)),
        (".js .jsx .mjs .cjs", Grammar("javascript", "tree_sitter_javascript", _SCRIPT)),
        (
            ".ts .mts .cts",
            Grammar("typescript", "tree_sitter_typescript", _TYPESCRIPT, "language_typescript"),
        ),
        (".tsx", Grammar("typescript", "tree_sitter_typescript", _TYPESCRIPT, "language_tsx")),
        (".go", Grammar("go", "tree_sitter_go", _GO)),
        (".rs", Grammar("rust", "tree_sitter_rust", _RUST)),
    ]
    for suffix in suffixes.split()
}


def grammar_of(path: str) -> Grammar | None:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1])
