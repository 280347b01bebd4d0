//! A web server on loopback that answers as a test tells it to.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

pub struct Server {
    pub address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets a request's number and its head with any body after a blank line, and gives the status with any headers, and the body.
    pub fn start(answer: impl Fn(usize, &str) -> (&'static str, String) + Send + 'static) -> Self {
        Self::start_with_bytes(move |number, head| {
            let (status, body) = answer(number, head);
            (status, body.into_bytes())
        })
    }

    pub fn start_with_bytes(answer: impl Fn(usize, &str) -> (&'static str, Vec<u8>) + Send + 'static) -> Self {
        let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<String>>>::default());
        let server = Self { address: format!("http://{}", listener.local_addr().unwrap()), requests: requests.clone() };
        thread::spawn(move || {
            for (number, mut stream) in listener.incoming().flatten().enumerate() {
                let head = request_from(BufReader::new(&stream));
                let (status, body) = answer(number, &head);
                requests.lock().unwrap().push(head);
                let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
                stream.write_all(&[head.into_bytes(), body].concat()).ok();
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn request_from(mut reader: impl BufRead) -> String {
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut request = head.join("\n");
    if let Some(length) = length {
        request += "\n\n";
        reader.take(length).read_to_string(&mut request).ok();
    }
    request
}
