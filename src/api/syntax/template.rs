//! Go templates, checked for what makes external-dns exit: at start-up, or at the first object that it meets.
//!
//! Templates are parsed and walked, never run.

use std::{collections::BTreeSet, ops::RangeInclusive};

use gotmpl::parse::{
    BranchNode, CommandNode, DefineNode, Expr, ListNode, Node, Parser, PipeNode, SmolStr, TemplateNode,
};

use super::template_definitions::{Definitions, is_blank};
use crate::api::{
    Dialect,
    report::{nearest, quoted},
};

const MOST_BYTES: usize = 4096;
const MOST_CALLS: usize = 200;
const MANY: usize = usize::MAX;

type Function = (&'static str, RangeInclusive<usize>);

#[rustfmt::skip]
const FUNCTIONS: [Function; 20] = [
    ("and", 1..=MANY), ("or", 1..=MANY), ("not", 1..=1), ("eq", 2..=MANY), ("ne", 2..=2), ("lt", 2..=2), ("le", 2..=2),
    ("gt", 2..=2), ("ge", 2..=2), ("len", 1..=1), ("index", 1..=MANY), ("slice", 1..=4), ("print", 0..=MANY),
    ("printf", 1..=MANY), ("println", 0..=MANY), ("call", 1..=MANY), ("html", 0..=MANY), ("js", 0..=MANY),
    ("urlquery", 0..=MANY), ("trimPrefix", 2..=2),
];

#[rustfmt::skip]
const V022_FUNCTIONS: [Function; 10] = [
    ("replace", 3..=3), ("isIPv4", 1..=1), ("isIPv6", 1..=1), ("trimSuffix", 2..=2), ("contains", 2..=2), ("trim", 1..=1),
    ("toLower", 1..=1), ("hasKey", 2..=2), ("fromJson", 1..=1), ("isSource", 1..=1),
];

const SUBJECT_FIRST: [&str; 3] = ["trimPrefix", "trimSuffix", "contains"];

/// The Go names of every object's fields, by what may follow them.
const TEXT_FIELDS: &[&str] = &[
    "Name",
    "GenerateName",
    "Namespace",
    "SelfLink",
    "UID",
    "ResourceVersion",
    "Generation",
    "Kind",
    "APIVersion",
    "Finalizers",
    "OwnerReferences",
    "ManagedFields",
    "DeletionGracePeriodSeconds",
];
const MAP_FIELDS: &[&str] = &["Labels", "Annotations"];
const STRUCT_FIELDS: &[&str] = &["Spec", "Status", "CreationTimestamp", "DeletionTimestamp"];
const LISTS: [&str; 8] =
    ["Ports", "ClusterIPs", "ExternalIPs", "Rules", "Hostnames", "ParentRefs", "Parents", "Ingress"];
const EMBEDDED_FIELDS: &[&str] = &["ObjectMeta", "TypeMeta"];

/// A template that Go would accept.
pub struct Analysis {
    pub tree: ListNode,
    /// The bodies of its named templates, and whether it has nothing besides.
    pub definitions: Vec<ListNode>,
    pub only_defines: bool,
    /// What it reads of the spec and the status, such as `Spec.Type`. These differ between kinds.
    pub own_fields: BTreeSet<String>,
    pub reads_kind: bool,
}

pub fn analyse(text: &str, dialect: Dialect) -> Result<Analysis, String> {
    analyse_among(text, &[], dialect)
}

/// The `siblings` are joined with it into one template, so they share their definitions.
pub fn analyse_among(text: &str, siblings: &[&str], dialect: Dialect) -> Result<Analysis, String> {
    let invalid = |cause: String| format!("{} is not a valid template: {cause}", quoted(text));
    let (tree, own) = parse(text).map_err(invalid)?;
    let names_templates = !own.is_empty() || text.contains("template");
    let shared =
        siblings.iter().filter(|_| names_templates).flat_map(|sibling| parse(sibling)).flat_map(|parsed| parsed.1);
    let definitions = Definitions::new(own.iter().cloned().chain(shared)).map_err(invalid)?;
    let mut walk = Walk {
        dialect,
        variables: vec!["$".into()],
        own_fields: BTreeSet::new(),
        reads_kind: false,
        definitions: &definitions,
        walked: BTreeSet::new(),
    };
    walk.list(&tree, Place::given(Some(&[]))).map_err(invalid)?;
    own.iter().try_for_each(|definition| walk.call(&definition.name, Place::given(None))).map_err(invalid)?;
    let only_defines = !own.is_empty() && tree.nodes.iter().all(is_blank);
    let definitions = own.into_iter().map(|definition| definition.body).collect();
    Ok(Analysis { tree, definitions, only_defines, own_fields: walk.own_fields, reads_kind: walk.reads_kind })
}

fn parse(text: &str) -> Result<(ListNode, Vec<DefineNode>), String> {
    if text.len() > MOST_BYTES || text.contains('\0') {
        return Err(format!("it must be text of at most {MOST_BYTES} bytes"));
    }
    // gotmpl stops without an error at a stray `end` or `else`. Text after the template shows whether it got through.
    let (mut tree, definitions) = Parser::new(&[text, "\0"].concat(), "{{", "}}")
        .and_then(Parser::parse)
        .map_err(|error| error.to_string().replace(char::is_control, " "))?;
    match tree.nodes.last_mut() {
        Some(Node::Text(last)) if last.text.ends_with('\0') => last.text = last.text.trim_end_matches('\0').into(),
        _ => return Err("an end or an else has no if, with or range before it".into()),
    }
    super::template_words::check(text)?;
    Ok((tree, definitions))
}

#[derive(Clone, Copy)]
struct Place<'a> {
    /// The paths from the object to the dot and to `$`, if they can be told.
    dot: Option<&'a [SmolStr]>,
    root: Option<&'a [SmolStr]>,
    in_range: bool,
    /// Inside a named template that was called without a pipeline.
    without_data: bool,
}

impl<'a> Place<'a> {
    fn given(data: Option<&'a [SmolStr]>) -> Self {
        Self { dot: data, root: data, in_range: false, without_data: false }
    }

    /// The path from the object to what a pipeline yields, if it can be told.
    fn path_of(self, pipe: &PipeNode) -> Option<Vec<SmolStr>> {
        match &pipe.commands.last()?.args[..] {
            [Expr::Dot(_)] => Some(self.dot?.into()),
            [Expr::Field(_, fields)] => Some([self.dot?, fields].concat()),
            [Expr::Variable(_, name, fields)] if name == "$" => Some([self.root?, fields].concat()),
            _ => None,
        }
    }
}

struct Walk<'a> {
    dialect: Dialect,
    variables: Vec<SmolStr>,
    own_fields: BTreeSet<String>,
    reads_kind: bool,
    definitions: &'a Definitions,
    /// Each named template is walked once for each kind of data that it gets.
    walked: BTreeSet<(SmolStr, Option<Vec<SmolStr>>, bool)>,
}

impl Walk<'_> {
    fn list(&mut self, list: &ListNode, place: Place<'_>) -> Result<(), String> {
        list.nodes.iter().try_for_each(|node| match node {
            Node::Text(_) => Ok(()),
            Node::List(list) => self.list(list, place),
            Node::Action(action) => self.pipe(&action.pipe, place),
            Node::If(branch) => self.branch(branch, place, place),
            Node::With(branch) => {
                let dot = place.path_of(&branch.pipe);
                self.branch(branch, place, Place { dot: dot.as_deref(), without_data: false, ..place })
            }
            Node::Range(branch) => {
                self.branch(branch, place, Place { dot: None, in_range: true, without_data: false, ..place })
            }
            Node::Break(_) | Node::Continue(_) if place.in_range => Ok(()),
            Node::Break(_) | Node::Continue(_) => Err("break and continue belong inside range".into()),
            Node::Define(_) => Ok(()),
            Node::Template(TemplateNode { name, pipe: None, .. }) => {
                self.call(name, Place { without_data: true, ..Place::given(None) })
            }
            Node::Template(TemplateNode { name, pipe: Some(pipe), .. }) => {
                self.pipe(pipe, place)?;
                // A path that grows with each call would be followed without end.
                self.call(name, Place::given(place.path_of(pipe).filter(|path| path.len() < 3).as_deref()))
            }
        })
    }

    fn call(&mut self, name: &SmolStr, place: Place<'_>) -> Result<(), String> {
        let body = self.definitions.body(name)?;
        if !self.walked.insert((name.clone(), place.dot.map(Vec::from), place.without_data)) {
            return Ok(());
        }
        if self.walked.len() > MOST_CALLS {
            return Err(format!("it calls named templates in over {MOST_CALLS} ways"));
        }
        let outer = std::mem::replace(&mut self.variables, vec!["$".into()]);
        self.list(body, place)?;
        self.variables = outer;
        Ok(())
    }

    fn branch(&mut self, branch: &BranchNode, outside: Place<'_>, inside: Place<'_>) -> Result<(), String> {
        let before = self.variables.len();
        self.pipe(&branch.pipe, outside)?;
        let declared = self.variables.len();
        self.list(&branch.body, inside)?;
        self.variables.truncate(declared);
        branch.else_body.iter().try_for_each(|list| self.list(list, outside))?;
        self.variables.truncate(before);
        Ok(())
    }

    fn pipe(&mut self, pipe: &PipeNode, place: Place<'_>) -> Result<(), String> {
        if pipe.commands.is_empty() {
            return Err("an action is empty".into());
        }
        for (stage, command) in pipe.commands.iter().enumerate() {
            self.command(command, stage > 0, place)?;
        }
        if pipe.is_assign {
            return pipe.decl.iter().try_for_each(|name| self.variable(name));
        }
        self.variables.extend(pipe.decl.iter().cloned());
        Ok(())
    }

    fn command(&mut self, command: &CommandNode, piped: bool, place: Place<'_>) -> Result<(), String> {
        let (first, rest) = command.args.split_first().ok_or("an action is empty")?;
        let arguments = rest.len() + usize::from(piped);
        // Methods of timestamps take arguments; the object's own fields do not.
        let may_be_method = |fields: &[SmolStr]| fields.len() > 1 || (place.dot != Some(&[]) && !fields.is_empty());
        match first {
            Expr::Identifier(_, name)
                if piped && SUBJECT_FIRST.contains(&name.as_str()) && matches!(rest, [Expr::String(..)]) =>
            {
                return Err(format!(
                    "{name} takes the text first, unlike Helm's; write {name} .Name \"part\" without a pipe"
                ));
            }
            Expr::Identifier(_, name) => self.function(name, arguments)?,
            Expr::Nil(_) => return Err("nil is not a command".into()),
            Expr::Field(_, fields) if may_be_method(fields) && !MAP_FIELDS.contains(&fields[0].as_str()) => {
                self.expression(first, place)?;
            }
            Expr::Variable(_, _, fields) | Expr::Chain(_, _, fields) if !fields.is_empty() => {
                self.expression(first, place)?;
            }
            _ if arguments > 0 => return Err("only a function takes arguments or piped input".into()),
            _ => self.expression(first, place)?,
        }
        rest.iter().try_for_each(|argument| self.expression(argument, place))
    }

    fn expression(&mut self, expression: &Expr, place: Place<'_>) -> Result<(), String> {
        match expression {
            Expr::Field(..) if place.without_data => {
                Err("a named template reads a field, but is given no data; call it as {{template \"NAME\" .}}".into())
            }
            Expr::Field(_, fields) => place.dot.map_or(Ok(()), |dot| self.fields(&[dot, fields].concat())),
            Expr::Variable(_, name, fields) if name == "$" => {
                place.root.map_or(Ok(()), |root| self.fields(&[root, fields].concat()))
            }
            Expr::Variable(_, name, _) => self.variable(name),
            Expr::Identifier(_, name) => self.function(name, 0),
            Expr::Pipe(_, pipe) => self.pipe(pipe, place),
            Expr::Chain(_, inner, _) => self.expression(inner, place),
            _ => Ok(()),
        }
    }

    fn variable(&self, name: &SmolStr) -> Result<(), String> {
        if self.variables.contains(name) { Ok(()) } else { Err(format!("the variable {name} is not declared")) }
    }

    fn function(&self, name: &str, arguments: usize) -> Result<(), String> {
        let newer: &[Function] = if self.dialect == Dialect::V022 { &V022_FUNCTIONS } else { &[] };
        let known = || FUNCTIONS.iter().chain(newer);
        match known().find(|(known, _)| *known == name) {
            Some((_, range)) if range.contains(&arguments) => Ok(()),
            Some((_, range)) if range.start() == range.end() => {
                Err(format!("{name} takes {} arguments, not {arguments}", range.start()))
            }
            Some(_) => Err(format!("{name} cannot take {arguments} arguments")),
            None => {
                let hint = nearest(name, known().map(|(name, _)| *name));
                Err(format!("external-dns {} has no function {name}{hint}", self.dialect))
            }
        }
    }

    /// Follows a path from the object.
    fn fields(&mut self, path: &[SmolStr]) -> Result<(), String> {
        let Some((first, rest)) = path.split_first() else { return Ok(()) };
        let field =
            first.strip_prefix("Get").filter(|field| !["Spec", "Status", "Kind"].contains(field)).unwrap_or(first);
        let among = |names: &[&str]| names.contains(&field);
        self.reads_kind |= matches!(field, "Kind" | "APIVersion");
        let most_following = if among(EMBEDDED_FIELDS) {
            return match rest.first() {
                Some(next) if next == "Spec" || next == "Status" => Err(format!(".{first} has no field .{next}")),
                _ => self.fields(rest),
            };
        } else if among(TEXT_FIELDS) {
            0
        } else if among(MAP_FIELDS) {
            1
        } else if among(STRUCT_FIELDS) {
            if matches!(field, "Spec" | "Status") {
                self.own_fields.extend(rest.first().map(|name| format!("{field}.{name}")));
            }
            if let [list, item, ..] = rest
                && LISTS.contains(&list.as_str())
            {
                return Err(format!(".{list} is a list and has no field .{item}; use index or range"));
            }
            // Only a map, such as a Service's selector, has lower-case keys.
            let mut fields = rest.iter().take_while(|name| *name != "Selector");
            return fields.find(|name| !name.starts_with(char::is_uppercase)).map_or(Ok(()), |name| {
                Err(format!("there is no field .{name}; fields have their Go names, which start with a capital"))
            });
        } else {
            let all = [TEXT_FIELDS, MAP_FIELDS, STRUCT_FIELDS, EMBEDDED_FIELDS];
            let hint = match nearest(first, all.concat()) {
                hint if hint.is_empty() => "; use Go names such as .Name, .Namespace and .Labels".into(),
                hint => hint.replace("mean ", "mean ."),
            };
            return Err(format!("objects have no field .{first}{hint}"));
        };
        rest.get(most_following).map_or(Ok(()), |extra| Err(format!("the value of .{first} has no field .{extra}")))
    }
}
