//! Running external-dns's templates on an object's JSON, to foresee its names and what would end the process.

use std::{collections::BTreeMap, net::IpAddr, sync::Arc};

use gotmpl::{Template, TemplateError, Value as Data};
use serde_json::Value;

/// Go's embedded structs, whose fields JSON has one level up.
const EMBEDDED: [&str; 3] = ["CommonRouteSpec", "RouteStatus", "IngressRuleValue"];

pub(super) struct Runner {
    template: Template,
    /// The template's capitalised words, which tell how Go spells a JSON key.
    words: Vec<String>,
}

type TextFunction = fn(&[&str]) -> Option<Data>;

fn text(value: &str) -> Data {
    Data::String(value.into())
}

const TEXT_FUNCTIONS: [(&str, TextFunction); 9] = [
    ("contains", |args| Some(Data::Bool(args.first()?.contains(args.get(1)?)))),
    ("trimPrefix", |args| Some(text(args.first()?.strip_prefix(args.get(1)?).unwrap_or(args.first()?)))),
    ("trimSuffix", |args| Some(text(args.first()?.strip_suffix(args.get(1)?).unwrap_or(args.first()?)))),
    ("trim", |args| Some(text(args.first()?.trim()))),
    ("toLower", |args| Some(text(&args.first()?.to_lowercase()))),
    ("replace", |args| Some(text(&args.get(2)?.replace(args.first()?, args.get(1)?)))),
    ("isIPv4", |args| Some(Data::Bool(args.first()?.parse::<IpAddr>().is_ok_and(|address| address.is_ipv4())))),
    ("isIPv6", |args| Some(Data::Bool(args.first()?.parse::<IpAddr>().is_ok_and(|address| address.is_ipv6())))),
    ("fromJson", |args| Some(data(&serde_json::from_str(args.first()?).ok()?, &[]))),
];

fn data(json: &Value, words: &[String]) -> Data {
    match json {
        Value::Null => Data::Nil,
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Number(number) => number.as_i64().map_or(Data::Float(number.as_f64().unwrap_or_default()), Data::Int),
        Value::String(value) => text(value),
        Value::Array(items) => Data::List(items.iter().map(|item| data(item, words)).collect()),
        Value::Object(_) => Data::Map(Arc::new(fields(json, words))),
    }
}

fn fields(object: &Value, words: &[String]) -> BTreeMap<Arc<str>, Data> {
    let field = |(key, value): (&String, &Value)| {
        let name = words.iter().find(|word| word.eq_ignore_ascii_case(key)).unwrap_or(key);
        let is_map = ["labels", "annotations", "selector"].contains(&key.as_str());
        (name.as_str().into(), data(value, if is_map { &[] } else { words }))
    };
    let mut fields: BTreeMap<Arc<str>, Data> = object.as_object().into_iter().flatten().map(field).collect();
    for embedded in words.iter().filter(|word| EMBEDDED.contains(&word.as_str())) {
        fields.insert(embedded.as_str().into(), Data::Map(Arc::new(fields.clone())));
    }
    fields
}

impl Runner {
    /// `source` is the value of `--source`.
    pub fn new(template: &str, source: &'static str) -> Option<Self> {
        let mut engine = Template::new("").max_range_iters(100_000);
        for (name, function) in TEXT_FUNCTIONS {
            engine = engine.func(name, move |args| {
                let args: Vec<&str> = args.iter().map(|arg| arg.as_str().unwrap_or_default()).collect();
                Ok(function(&args).unwrap_or(Data::Nil))
            });
        }
        let has_key = |args: &[Data]| args.first()?.field(args.get(1)?.as_str()?).map(drop);
        engine =
            engine.func("hasKey", move |args| Ok(Data::Bool(has_key(args).is_some()))).func("isSource", move |args| {
                Ok(Data::Bool(
                    args.first().and_then(Data::as_str).is_some_and(|name| name.eq_ignore_ascii_case(source)),
                ))
            });
        // Go reads a missing map as an empty one, and a missing list as too short.
        engine = engine.func("index", |args| {
            args.iter().skip(1).try_fold(args.first().cloned().unwrap_or(Data::Nil), |found, key| match (&found, key) {
                (Data::Nil, Data::Int(index)) => Err(TemplateError::IndexOutOfRange { index: *index }),
                (Data::Nil, _) => Ok(Data::Nil),
                _ => found.index(key),
            })
        });
        let words = template.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with(char::is_uppercase));
        let words = words.map(str::to_owned).collect();
        Some(Self { template: engine.parse(template).ok().filter(|_| !template.trim().is_empty())?, words })
    }

    /// The entries that it yields, or an error that Go is sure to meet as well.
    pub fn run(&self, kind: &str, object: &Value) -> Result<Vec<String>, String> {
        let mut metadata = fields(&object["metadata"], &self.words);
        for map in ["Labels", "Annotations"] {
            metadata.entry(map.into()).or_insert_with(|| Data::Map(Arc::default()));
        }
        let mut root = fields(object, &self.words);
        root.extend([("ObjectMeta".into(), Data::Map(Arc::new(metadata.clone()))), ("Kind".into(), text(kind))]);
        root.extend(metadata);
        match self.template.execute_to_string(&Data::Map(Arc::new(root))).map_err(|error| error.to_string()) {
            Ok(result) => {
                // JSON leaves out the empty fields of a struct.
                let result = result.replace("<no value>", "");
                Ok(result.split(',').map(|entry| entry.trim().to_owned()).filter(|entry| !entry.is_empty()).collect())
            }
            Err(cause) if cause.contains("out of range") => Err(cause),
            Err(_) => Ok(Vec::new()),
        }
    }
}
