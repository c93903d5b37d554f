FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends \
    libcjson-dev libcurl4-openssl-dev libpcre2-dev ninja-build pkg-config
RUN pip3 install --upgrade 'cmake>=4.4'
COPY . $SRC/mcpassay
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/mcpassay
