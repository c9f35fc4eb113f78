"""One module for each kind of file. Each yields drafts: records as the file gives them, not yet checked."""
