//! A folder or a bucket, behind blocking calls.

use super::buckets;
use super::failure::failed;
use super::folder::list_folder;
use super::outage::{self, Size};
use crate::error::{Error, Result};
use crate::job::Location;
use crate::lock;
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, future::select, stream};
use object_store::{
    GetOptions, GetRange, ObjectStore, ObjectStoreExt, PutMode, local::LocalFileSystem, path::Path,
};
use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use tokio::runtime::Runtime;

/// A hung mount must not hang the refill.
const IO_TIMEOUT: Duration = Duration::from_secs(120);
/// Each read of a folder takes a thread, and has no round trip to hide.
const FILES_AT_ONCE: usize = 2;
const OBJECTS_AT_ONCE: usize = 16;
/// A write of up to this many bytes is quick on any working link.
const SMALL_WRITE: usize = 1 << 20;
const MAX_CONFLICTS: usize = 10;
const CONFLICT_PAUSE: Duration = Duration::from_millis(200);
/// How long a thread that has read or written a file waits for more.
const IDLE_THREAD_LIFE: Duration = Duration::from_secs(1);

pub(super) type Client = Arc<dyn ObjectStore>;

#[derive(Clone)]
pub struct Store {
    pub location: Location,
    /// Replaced if its connections turn out to be dead.
    client: Arc<Mutex<Client>>,
}

#[derive(Default)]
pub struct Listing {
    /// Names and sizes.
    pub files: Vec<(String, u64)>,
    pub folders: Vec<String>,
}

pub fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let built = RUNTIME.get_or_init(|| {
        tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_keep_alive(IDLE_THREAD_LIFE)
            .enable_all()
            .build()
    });
    built
        .as_ref()
        .map_err(|cause| Error::unreachable(format!("cannot start a thread: {cause}")))
}

impl Store {
    /// `None` for a folder that does not exist.
    pub fn open(location: &Location) -> Result<Option<Self>> {
        let client: Client = match location {
            Location::Folder(path) => {
                if !path.try_exists().map_err(|cause| failed(location, cause))? {
                    return Ok(None);
                } else if !path.is_dir() {
                    let fact = format!("the archive \"{location}\" is a file, not a folder");
                    return Err(Error::input(fact));
                }
                let folder = LocalFileSystem::new_with_prefix(path);
                Arc::new(
                    folder
                        .map_err(|cause| failed(location, cause))?
                        .with_fsync(true),
                )
            }
            Location::Bucket(bucket) => buckets::connect(bucket).map_err(|cause| {
                Error::input(format!("cannot use \"{location}\": {cause}"))
                    .hint(format!(
                        "Check the {} settings.",
                        bucket.service.variables()
                    ))
                    .caused_by(cause)
            })?,
        };
        Ok(Some(Self {
            location: location.clone(),
            client: Arc::new(Mutex::new(client)),
        }))
    }

    fn client(&self) -> Client {
        lock(&self.client).clone()
    }

    /// Waits for a request that is safe to send twice.
    fn request<T>(
        &self,
        size: Size,
        send: impl AsyncFn(Client) -> object_store::Result<T>,
    ) -> Result<T> {
        self.wait(self.resending(size, send))
    }

    /// A request that hangs is sent again on a new connection, as soon as the bucket answers there.
    async fn resending<T>(
        &self,
        size: Size,
        send: impl AsyncFn(Client) -> object_store::Result<T>,
    ) -> object_store::Result<T> {
        let Location::Bucket(bucket) = &self.location else {
            return send(self.client()).await;
        };
        let second_try = async {
            let client = outage::wait_to_resend(size, || buckets::connect(bucket)).await?;
            *lock(&self.client) = client.clone();
            send(client).await
        };
        let first_try = send(self.client());
        select(pin!(first_try), pin!(second_try))
            .await
            .factor_first()
            .0
    }

    fn wait<T>(&self, work: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        let done = runtime()?.block_on(async { tokio::time::timeout(IO_TIMEOUT, work).await });
        done.map_err(|cause| failed(&self.location, cause))?
            .map_err(|cause| failed(&self.location, cause))
    }

    pub fn list(&self, folder: &str) -> Result<Listing> {
        let mut listing = match &self.location {
            Location::Folder(root) => {
                let path = root.join(folder);
                self.wait(async { tokio::task::spawn_blocking(move || list_folder(&path)).await? })?
            }
            Location::Bucket(_) => self.list_objects(folder)?,
        };
        // Such as what file managers and notebooks leave behind.
        listing.files.retain(|(name, _)| !name.starts_with('.'));
        listing.folders.retain(|name| !name.starts_with('.'));
        listing.files.sort();
        listing.folders.sort();
        Ok(listing)
    }

    fn list_objects(&self, folder: &str) -> Result<Listing> {
        let folder = Path::from(folder);
        let found = self.request(Size::Small, async |client| {
            client.list_with_delimiter(Some(&folder)).await
        })?;
        let name = |path: &Path| path.filename().unwrap_or_default().to_owned();
        Ok(Listing {
            files: found
                .objects
                .iter()
                .map(|file| (name(&file.location), file.size))
                .collect(),
            folders: found.common_prefixes.iter().map(name).collect(),
        })
    }

    pub fn get(&self, path: &str) -> Result<Option<Bytes>> {
        self.request(Size::Large, async |_| self.fetch(path, None).await)
    }

    pub fn get_all(&self, paths: &[String]) -> Result<Vec<Option<Bytes>>> {
        self.fetch_all(
            &paths
                .iter()
                .map(|path| (path.as_str(), None))
                .collect::<Vec<_>>(),
        )
    }

    /// Reads the last `tail` bytes of files whose sizes are known. Azure can't count from the end.
    pub fn get_tails(&self, files: &[(String, u64)], tail: u64) -> Result<Vec<Option<Bytes>>> {
        let start_of = |size: u64| (size > tail).then(|| GetRange::Offset(size - tail));
        let parts = files
            .iter()
            .map(|(path, size)| (path.as_str(), start_of(*size)));
        self.fetch_all(&parts.collect::<Vec<_>>())
    }

    fn fetch_all(&self, parts: &[(&str, Option<GetRange>)]) -> Result<Vec<Option<Bytes>>> {
        let at_once = match self.location {
            Location::Folder(_) => FILES_AT_ONCE,
            Location::Bucket(_) => OBJECTS_AT_ONCE,
        };
        self.request(Size::Large, async |_| {
            let reads = parts
                .iter()
                .map(|(path, range)| self.fetch(path, range.clone()));
            stream::iter(reads).buffered(at_once).try_collect().await
        })
    }

    async fn fetch(
        &self,
        path: &str,
        range: Option<GetRange>,
    ) -> object_store::Result<Option<Bytes>> {
        let options = GetOptions {
            range,
            ..GetOptions::default()
        };
        let open = async |client: Client| client.get_opts(&Path::from(path), options.clone()).await;
        // However large the file, its answer should begin at once.
        match self.resending(Size::Small, open).await {
            Ok(found) => found.bytes().await.map(Some),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Publishes a file whole and durably, unless the name is taken. Returns whether the file
    /// there is this one. Callers that race put a random id in it.
    pub fn create(&self, path: &str, bytes: Bytes) -> Result<bool> {
        for _ in 0..MAX_CONFLICTS {
            if self.ask_to_create(path, &bytes)? {
                return Ok(true);
            }
            // A retry of our own write is told that the name is taken, too.
            if let Some(found) = self.get(path)? {
                return Ok(found == bytes);
            }
            // S3 answers the same while another write of the name is in flight, which may yet fail.
            std::thread::sleep(CONFLICT_PAUSE);
        }
        Err(failed(
            &self.location,
            format!("it keeps saying that {path} exists, but has no such file"),
        ))
    }

    /// Returns whether the store says that it has created the file.
    pub fn ask_to_create(&self, path: &str, bytes: &Bytes) -> Result<bool> {
        let size = if bytes.len() <= SMALL_WRITE {
            Size::Small
        } else {
            Size::Large
        };
        let mode = match &self.location {
            Location::Folder(_) => PutMode::Create,
            Location::Bucket(bucket) => buckets::create_mode(bucket.service),
        };
        let to = Path::from(path);
        self.request(size, async |client| {
            match client
                .put_opts(&to, bytes.clone().into(), mode.clone().into())
                .await
            {
                Err(
                    object_store::Error::AlreadyExists { .. }
                    | object_store::Error::Precondition { .. },
                ) => Ok(false),
                other => other.map(|_| true),
            }
        })
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.wait(self.client().rename(&Path::from(from), &Path::from(to)))
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        self.wait(self.client().delete(&Path::from(path)))
    }
}
