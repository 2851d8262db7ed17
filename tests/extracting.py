"""A method's features of one chunk, without an archive."""

from hemicycle.interfaces.extractor import ChunkInput, extract_all
from hemicycle.runs.driver.recipe import model_files


def extracted(method, chunk):
    method.check(chunk.recording)
    return extract_all(method.extractors(), ChunkInput(chunk, model_files(method.extractors(), None)))
