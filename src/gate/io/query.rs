//! Asking the server that takes the updates whether names exist. It goes by TCP, as the updates do.

use std::time::Duration;

use futures::future::try_join_all;
use hickory_resolver::proto::{
    op::{self, Message, ResponseCode},
    rr::{Name, RData, Record, RecordType},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::gate::sync::Query;

/// A listing is the better choice after this long.
const TIMEOUT: Duration = Duration::from_secs(1);

/// Only an answer with authority counts.
async fn ask((host, port): &(String, u16), name: &str) -> anyhow::Result<Message> {
    let mut question = Message::query();
    question.add_query(op::Query::query(Name::from_ascii(format!("{name}."))?, RecordType::TXT));
    let (bytes, mut stream) = (question.to_vec()?, TcpStream::connect((host.as_str(), *port)).await?);
    stream.write_all(&[&u16::try_from(bytes.len())?.to_be_bytes(), &bytes[..]].concat()).await?;
    let mut bytes = vec![0; stream.read_u16().await?.into()];
    stream.read_exact(&mut bytes).await?;
    let answer = Message::from_vec(&bytes)?;
    anyhow::ensure!(answer.metadata.authoritative, "the answer for {name} has no authority");
    Ok(answer)
}

async fn judge(server: &(String, u16), Query { names, control }: &Query) -> anyhow::Result<bool> {
    let all = try_join_all([&control.dns_name].into_iter().chain(names).map(|name| ask(server, name)));
    let (answers, expected) = (tokio::time::timeout(TIMEOUT, all).await??, control.values());
    let is_control = |record: &Record| match &record.data {
        RData::TXT(text) => expected.contains(&*String::from_utf8_lossy(&text.txt_data.concat())),
        _ => false,
    };
    anyhow::ensure!(answers[0].answers.iter().any(is_control), "it lacks {}", control.dns_name);
    // A CNAME that leads nowhere has this code too.
    let is_free =
        |answer: &Message| answer.metadata.response_code == ResponseCode::NXDomain && answer.answers.is_empty();
    Ok(answers[1..].iter().all(is_free))
}

pub(super) async fn are_free(server: Option<&(String, u16)>, query: &Query) -> Option<bool> {
    let log = |cause: &anyhow::Error| tracing::info!(%cause, "the server cannot be queried, so the zone is listed");
    judge(server?, query).await.inspect_err(log).ok()
}
