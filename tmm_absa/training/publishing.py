"""The finished model's way to the Hub: one commit of the listed files, and never the run's results."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import CommitOperationAdd, HfApi, get_token

from tmm_absa.messages import UserError, note
from tmm_absa.training.arguments import HubArguments
from tmm_absa.training.folder import RunFolder, digest_if_present
from tmm_absa.training.saving import CODE_FILES, MODEL_FILES

UPLOADED = (*MODEL_FILES, *CODE_FILES)


def reserve_repository(hub: HubArguments, folder: RunFolder) -> str:
    """Its full id. It is created before training, which shows that the login works and may write."""
    if not (folder.args.training.do_train or folder.is_given_model):
        raise UserError("--push_to_hub uploads the model in --output_dir: train one, or name a finished model's folder")
    pushed = folder.state["done"].get("push")
    if pushed and (pushed["asked"], pushed["revision"]) == (hub.model_id, hub.revision):
        return pushed["repository"]
    if not (hub.token or get_token()):
        raise UserError("--push_to_hub needs a login: run `hf auth login`, or set HF_TOKEN to a token that may write")
    with _hub_errors(f"cannot create {hub.model_id} on the Hub. Check the login and --hub_model_id"):
        api = HfApi(token=hub.token)
        repository = api.create_repo(hub.model_id, private=hub.private, exist_ok=True).repo_id
        _check_privacy(api, hub, repository)
    return repository


def push(hub: HubArguments, folder: RunFolder, repository: str) -> None:
    files = {name: digest for name in UPLOADED if (digest := digest_if_present(folder.path / name))}
    upload = {"repository": repository, "revision": hub.revision, "files": files}
    if upload.items() <= folder.state["done"].get("push", {}).items():
        return
    note(f"Uploading {len(files)} files to {repository}")
    with _hub_errors(f"the model is safe in {folder.path}, but its upload failed. The same command tries again"):
        api = HfApi(token=hub.token)
        private = _check_privacy(api, hub, repository)  # again: training may have taken days
        if hub.revision:
            api.create_branch(repository, branch=hub.revision, exist_ok=True)
        additions = [CommitOperationAdd(name, folder.path / name) for name in files]
        api.create_commit(repository, additions, commit_message="Upload the model", revision=hub.revision)
    folder.finish("push", {**upload, "asked": hub.model_id, "private": private, "url": f"{api.endpoint}/{repository}"})


def _check_privacy(api: HfApi, hub: HubArguments, repository: str) -> bool:
    private = bool(api.model_info(repository).private)
    if hub.private and not private:
        raise UserError(
            f"{repository} is a public repository: choose another --hub_model_id, "
            "or publish with --hub_private_repo false"
        )
    return private


@contextmanager
def _hub_errors(advice: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the client raises its own errors, its HTTP library's and its uploader's
        raise UserError(f"{advice}.\n{error}") from error
