//! A stand-in for the table of the DynamoDB registry. moto cannot run an INSERT that has parameters.

use std::sync::{Arc, Mutex};

use axum::{Router, http::HeaderMap};
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};

use crate::{Json, RUNTIME, node::HOST};

pub struct Table {
    pub url: String,
    rows: Arc<Mutex<Vec<Value>>>,
    server: JoinHandle<()>,
}

impl Table {
    pub fn start(name: &'static str) -> Self {
        let listener = RUNTIME.block_on(TcpListener::bind((HOST, 0))).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let rows = Arc::<Mutex<Vec<Value>>>::default();
        let stored = rows.clone();
        let routes = Router::new().fallback(async move |headers: HeaderMap, body: String| {
            assert!(body.contains(name), "another table is asked for: {body}");
            let action = headers["x-amz-target"].to_str().unwrap().trim_start_matches("DynamoDB_20120810.");
            answer(action, &serde_json::from_str(&body).unwrap(), &mut stored.lock().unwrap()).to_string()
        });
        let server = RUNTIME.spawn(async { axum::serve(listener, routes).await.unwrap() });
        Self { url, rows, server }
    }

    /// Each is a record's key and its owner.
    pub fn rows(&self) -> Vec<String> {
        self.rows.lock().unwrap().iter().map(|row| [row["k"]["S"].text(), row["o"]["S"].text()].join(" ")).collect()
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.server.abort();
    }
}

fn answer(action: &str, request: &Value, rows: &mut Vec<Value>) -> Value {
    match action {
        "DescribeTable" => json!({"Table": {
            "AttributeDefinitions": [{"AttributeName": "k", "AttributeType": "S"}],
            "KeySchema": [{"AttributeName": "k", "KeyType": "HASH"}],
        }}),
        "Scan" => {
            let owner = &request["ExpressionAttributeValues"][":ownerval"];
            json!({"Items": rows.iter().filter(|row| row["o"] == *owner).collect::<Vec<_>>()})
        }
        "BatchExecuteStatement" => {
            let statements = request["Statements"].items();
            for statement in statements {
                match (statement["Statement"].text().split(' ').next(), statement["Parameters"].items()) {
                    (Some("INSERT"), [key, owner, labels]) => rows.push(json!({"k": key, "o": owner, "l": labels})),
                    (Some("DELETE"), [key, owner]) => rows.retain(|row| (&row["k"], &row["o"]) != (key, owner)),
                    _ => panic!("the stand-in cannot run {statement}"),
                }
            }
            json!({"Responses": vec![json!({}); statements.len()]})
        }
        _ => panic!("the stand-in has no {action}"),
    }
}
