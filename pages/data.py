"""Is my file read correctly?"""

import hashlib

import streamlit as st

from equidag.data.guess import default_preparation
from equidag.data.load import load_source
from equidag.data.recipe import DataFile, Source
from equidag.examples import EXAMPLES, load_example
from equidag.study import Study
from pages.common import state

st.title("Data")
for name, example in EXAMPLES.items():
    if st.button(example.title, key=f"example_{name}"):
        state.load(*load_example(name))

upload = st.file_uploader("Your data")
if upload:
    contents = {upload.name: upload.getvalue()}
    source = Source((DataFile(upload.name, hashlib.sha256(contents[upload.name]).hexdigest()),))
    if source != state.analysis().study.source:
        data = load_source(source, contents)
        state.extras()["files"] = contents
        state.load(data, Study(source=source, preparation=default_preparation(data)))

if state.analysis().data is not None:
    st.page_link("pages/compare.py", label="Compare PC and e-PC")
