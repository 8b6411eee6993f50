//! One plain HTTP exchange, with a pod or with a container beside this one.

use std::net::SocketAddr;

use axum::{
    BoxError,
    body::{Body, Bytes},
    http::{Request, Response, header},
};
use futures::TryStreamExt;
use http_body_util::{BodyDataStream, Full, Limited};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

/// `axum::body::to_bytes` holds a body twice, and a zone's listing is a large part of the sidecar's memory.
pub async fn read_whole(body: Body, most_bytes: usize) -> Result<Bytes, BoxError> {
    let append = |mut whole: Vec<u8>, part: Bytes| {
        whole.extend_from_slice(&part);
        futures::future::ok(whole)
    };
    Ok(BodyDataStream::new(Limited::new(body, most_bytes)).try_fold(Vec::new(), append).await?.into())
}

/// An answer of over `most_bytes` is an error.
pub async fn exchange(
    address: SocketAddr,
    mut request: Request<Bytes>,
    most_bytes: usize,
) -> Result<Response<Bytes>, BoxError> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    request.headers_mut().insert(header::HOST, address.to_string().parse()?);
    let answer = async move {
        let (head, body) = sender.send_request(request.map(Full::new)).await?.into_parts();
        Ok(Response::from_parts(head, read_whole(Body::new(body), most_bytes).await?))
    };
    // The connection ends once the exchange has dropped its sender.
    futures::join!(answer, connection).0
}
